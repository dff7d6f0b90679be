{#
  What each new row would get in the reference group. An amount's range runs between two quantiles of the peers'
  residuals, which are measured in each peer's width and then stretched to the new row's.
#}
{% set scale = model.scale %}
{% macro amount_at(widths) -%}
{% set y = "%s + %s * (estimate + %s * %s)" % (centre|sql, unit|sql, widths, width()) %}
{{ "greatest(%s, 0e0)" % y if lowest >= 0 and not scale.is_relative else amount_of(y, scale) }}
{%- endmacro %}
{% if scale.is_amount %}
WITH ends AS (
  SELECT least({{ quantile("z", (1 - coverage) / 2) }}, 0e0) AS low,
    greatest({{ quantile("z", (1 + coverage) / 2) }}, 0e0) AS high
  FROM (
    SELECT z, {{ ranking("z") }}
    FROM (SELECT (y - estimate) / {{ width() }} AS z FROM {{ t.estimates }} WHERE y IS NOT NULL) AS residuals
  ) AS ranked
)

SELECT estimates.place, fewest, fewest_field, only_others, new_people.outcome AS own_amount,
  {{ amount_at("0e0") }} AS expected,
  {{ amount_at("low") }} AS expected_low,
  {{ amount_at("high") }} AS expected_high
FROM {{ t.estimates }} AS estimates
JOIN (SELECT place, outcome FROM {{ t.new_people }}) AS new_people ON new_people.place = estimates.place
CROSS JOIN ends
{% else %}
SELECT place, fewest, fewest_field, only_others, {{ prediction("estimate", scale) }} AS expected
FROM {{ t.estimates }} WHERE place IS NOT NULL
{% endif %}
