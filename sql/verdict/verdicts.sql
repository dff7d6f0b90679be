{# The test of each gap, with Holm's correction over the gaps, and separately over those of `by`. #}
{% from "verdict/formulas/errors.sql" import two_sided_p %}
{# Two rates differ by 1 at most. #}
{% macro possible(end) -%}
{% if model.scale.is_amount %}{{ end }}
{%- else %}CASE WHEN abs({{ end }}) > 1 AND abs(gap) <= 1 THEN sign({{ end }}) ELSE {{ end }} END{% endif %}
{%- endmacro %}
WITH tested AS (
  SELECT *,
    CASE WHEN untestable IS NULL THEN standard_error END AS tested_error,
    abs(gap) / standard_error AS z_of_gap,
    -- A branch may be hard on everyone. So a gap of `by` must also show against the reference group's people there.
    greatest(sign(gap) * (residual - reference_residual), 0) / sqrt(
      deviations / nullif(1e0 * compared * compared, 0)
      + reference_squares / nullif(1e0 * reference_individuals * reference_individuals, 0) + 1e-18
    ) AS z_on_the_spot
  FROM {{ t.errors }}
),

weaker AS (
  SELECT *, CASE WHEN by_field = 0 THEN z_of_gap ELSE least(z_of_gap, z_on_the_spot) END AS z FROM tested
),

chances AS (
  SELECT *, CASE WHEN untestable IS NULL THEN {{ two_sided_p("z") }} END AS p_value FROM weaker
),

-- Holm: the smallest p-value is multiplied by the number of tests, the next by one less, and so on.
multiplied AS (
  SELECT *, p_value * count(p_value) OVER (PARTITION BY by_field = 0 ORDER BY p_value DESC NULLS LAST) AS p_multiplied
  FROM chances
),

adjusted AS (
  SELECT *,
    CASE WHEN p_value IS NOT NULL
      THEN least(max(p_multiplied) OVER (PARTITION BY by_field = 0 ORDER BY p_value NULLS LAST), 1e0)
    END AS p_adjusted
  FROM multiplied
)

SELECT *,
  {{ possible("gap - 1.959963984540054e0 * tested_error") }} AS gap_low,
  {{ possible("gap + 1.959963984540054e0 * tested_error") }} AS gap_high,
  CASE
    WHEN untestable IS NOT NULL THEN untestable
    WHEN p_adjusted >= 0.05e0 THEN 'inconclusive'
    WHEN {{ model.scale.sign }} * gap < 0 THEN 'worse'
    ELSE 'better'
  END AS verdict
FROM adjusted
