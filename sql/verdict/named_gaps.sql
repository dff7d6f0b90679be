{# The gaps, under the names of their columns and groups, and in the outcome's own units. #}
{% from "method/formulas/amounts.sql" import amount_of, reported, shortfall %}
{% macro y(value) %}({{ value }}) * {{ scorecard.unit|sql }}{% endmacro %}
{% set scale = model.scale %}
SELECT by_field,
  CASE verdicts.field
{% for column in model.protected %}
    WHEN {{ column.number }} THEN {{ column.name|sql }}
{% endfor %}
  END AS attribute,
  own.value,
  CASE by_field
    WHEN 0 THEN {{ d.null("text") }}
{% for breakdown in model.by %}
    WHEN {{ breakdown.number }} THEN {{ breakdown.name|sql }}
{% endfor %}
  END AS by_column,
  place.value AS by_value,
  individuals, compared, reference_individuals, people, reference_people,
  {{ amount_of(y("own_mean"), scale) }} AS own_mean,
  {{ amount_of(y("reference_mean"), scale) }} AS reference_mean,
  {{ reported(y("own_mean - reference_mean"), scale) }} AS raw_gap,
  {{ reported(y("gap"), scale) }} AS gap,
  {{ reported(y("gap_low"), scale) }} AS gap_low,
  {{ reported(y("gap_high"), scale) }} AS gap_high,
  {{ y("standard_error") }} AS standard_error,
  p_value, p_adjusted, {{ d.to_text("verdict") }} AS verdict, effective_matches,
  CASE WHEN untestable IS NULL THEN freedom END AS degrees_of_freedom,
  {{ shortfall(y("gap"), "compared", "total_amount", scale) }} AS shortfall,
  {{ reported(y("reference_gap"), scale) }} AS reference_gap
FROM {{ t.verdicts }} AS verdicts
JOIN {{ t.group_names }} AS own ON own.field = verdicts.field AND own.code = verdicts.code
LEFT JOIN {{ t.group_names }} AS place ON place.field = by_field AND place.code = by_code
