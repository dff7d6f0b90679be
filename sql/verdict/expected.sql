{#
  The scorecard's estimate for each person. `expected` takes them as a member of every reference group. Each
  `predicted` takes them as a member of one column's reference group, and leaves their other groups as they are.
#}
{% from "method/formulas/amounts.sql" import amount_of %}
{% from "verdict/formulas/scorecard.sql" import curve, estimate %}
{% set categories = model.scorecard_categories %}
WITH summed AS (
  -- A level's points are a multiple of a power of two, so their sums are exact in any order.
  SELECT id,
{% for column in model.protected %}
{% set others = model.protected|rejectattr("number", "in", scorecard.inseparable(column.number)) %}
    {% call(other) sum_over(others) %}points_{{ other.number }}{% endcall %} AS other_groups_{{ column.number }},
{% endfor %}
    {{ scorecard.intercept|sql }}
    + {% call(field) sum_over(categories|reject("in", model.protected)) %}points_{{ field.number }}{% endcall %}

    + {% call(number) sum_over(scorecard.curves) %}{{ curve(number) }}{% endcall %} AS points
  FROM {{ t.with_points if categories else t.coded }}
  WHERE reason IS NULL
  {{ d.fence }}
)

SELECT id,
{% for column in model.protected %}
  {{ estimate("points + other_groups_" ~ column.number, model.scale) }} AS predicted_{{ column.number }},
{% endfor %}
  {{ amount_of(estimate("points", model.scale), model.scale) }} AS expected
FROM summed
