{# Weighted sums of each attribute on each side. A number counts as a share of its span, and a level as 1 or 0. #}
{% set keys = "field, code, is_member, is_raw" %}
{# One pass over the rows serves many attributes, but an engine allows only so many columns. #}
{% set chunks = model.unprotected|batch(200)|list %}
WITH
{% for chunk in chunks %}
summed_{{ loop.index }} AS {{ d.materialized }}(
  SELECT {{ keys }}, sum(weight) AS weight
{% for a in chunk %}
{% if a.scaled %}
{% set x = "((%s - %s) / %s)" % (a.slot, a.centre, a.span) %}
    , sum(CASE WHEN {{ a.slot }} IS NOT NULL THEN weight END) AS weight_{{ a.number }}
    , sum(weight * {{ x }}) AS x_{{ a.number }}, sum(weight * {{ x }} * {{ x }}) AS xx_{{ a.number }}
{% else %}
    , {{ a.slot }}
{% endif %}
{% endfor %}
  FROM {{ t.balance_rows }}
  CROSS JOIN {{ t.spans }}
  CROSS JOIN ({{ side_by_side("centre", chunk|selectattr("scaled"), t.attributes) }}) AS centres
  GROUP BY {{ keys }}{% for a in chunk if not a.scaled %}, {{ a.slot }}{% endfor %}

),

{% endfor %}
each_value AS (
  SELECT {{ keys }}, 0 AS position, 0 AS level, weight, 0e0 AS x, 0e0 AS xx FROM summed_1 WHERE FALSE
{% for chunk in chunks %}
{% set summed = "summed_%d" % loop.index %}
{% for a in chunk %}
{% if a.scaled %}
  UNION ALL SELECT {{ keys }}, {{ a.number }}, 0, weight_{{ a.number }}, x_{{ a.number }}, xx_{{ a.number }}
  FROM {{ summed }} WHERE weight_{{ a.number }} IS NOT NULL
{% else %}
  UNION ALL SELECT {{ keys }}, {{ a.number }}, {{ a.slot }}, weight, weight, weight FROM {{ summed }}
{% endif %}
{% endfor %}
{% endfor %}
)

SELECT field, code, is_member, position, level,
{% for name, value in (("raw", "weight"), ("raw_x", "x"), ("raw_xx", "xx")) %}
  sum(CASE WHEN is_raw THEN {{ value }} ELSE 0e0 END) AS {{ name }},
{% endfor %}
  sum(CASE WHEN is_raw THEN 0e0 ELSE weight END) AS weighted, sum(CASE WHEN is_raw THEN 0e0 ELSE x END) AS weighted_x
FROM each_value
GROUP BY field, code, is_member, position, level
