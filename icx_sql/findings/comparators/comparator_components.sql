{# How each comparator stands to the refused person on each attribute that has a direction or a tolerance. #}
SELECT pairs.attribute, pairs.id, pairs.comparator_id, attributes.attribute AS compared_on,
  CASE attributes.position
{% for a in model.limiting if a.type == "nominal" %}
    WHEN {{ a.number }} THEN 'equal'
{% endfor %}
{% for a in model.limiting if a.type != "nominal" %}
{# The search has ruled out those who are better. This is the limit on the other side. #}
{% set worse = limits_of(a)[1] %}
    WHEN {{ a.number }} THEN CASE
      WHEN c.{{ a.unclamped }} = q.{{ a.unclamped }} THEN 'equal'
      WHEN {{ value_of(worse, "c") }} > {{ most(worse, value_of(worse, "q")) }} THEN 'worse'
      ELSE 'within tolerance'
    END
{% endfor %}
  END AS standing
FROM {{ r.comparators }} AS pairs
JOIN {{ r.codes }} AS q ON q.id = pairs.id
JOIN {{ r.codes }} AS c ON c.id = pairs.comparator_id
CROSS JOIN {{ r.attributes }} AS attributes
