{# How many people have each value of each attribute together with each outcome and each set of groups. #}
{% set classes = ["outcome_class"] + model.protected|map(attribute="slot")|list %}
SELECT field, value, {{ classes|join(", ") }}, count(*) AS people
FROM (
  SELECT field, {{ classes|join(", ") }},
    CASE field
{% for a in model.weighted %}
      WHEN {{ a.number }} THEN CAST({{ a.slot }} AS {{ d.double }})
{% endfor %}
    END AS value
  FROM {{ t.sampled }}
  CROSS JOIN (VALUES {% for a in model.weighted %}({{ a.number }}){{ ", " if not loop.last }}{% endfor %}) AS a (field)
) AS unpivoted
GROUP BY field, value, {{ classes|join(", ") }}
