{#
  The statutory gaps, with the categories that need assessment. A total gap is what variable pay adds, plus the gap in
  basic pay, which the verdict splits into what the attributes account for and what they do not.
#}
{# In the sign of a statutory gap, and on its base, which is the men's mean. #}
{% macro statutory(gap) -%}
CASE WHEN is_of_women THEN -1 ELSE 1 END * {{ ratio(
  gap_as_amount(gap, "CASE WHEN is_of_women THEN women_mean ELSE men_mean END", "reference_mean", model.scale),
  "men_mean") }}
{%- endmacro %}
WITH split AS (
  SELECT gaps.*,
{% if has_verdicts %}
    {{ statutory("gap") }} AS unexplained_gap,
    {{ statutory("gap_low") }} AS one_end,
    {{ statutory("gap_high") }} AS other_end,
    verdict
  FROM {{ t.statutory_gaps }} AS gaps
  LEFT JOIN {{ t.statutory_verdicts }} AS verdicts ON component = 'basic'
    AND is_everyone = (category IS NULL) AND coalesce(by_value, '') = coalesce(category, '')
{% else %}
    {{ d.null("double") }} AS unexplained_gap, {{ d.null("double") }} AS one_end, {{ d.null("double") }} AS other_end,
    {{ d.null("text") }} AS verdict
  FROM {{ t.statutory_gaps }} AS gaps
{% endif %}
  WHERE component IN ('basic', 'variable', 'total')
)

SELECT category, component, women, men, women_receiving, men_receiving, mean_pay_gap, median_pay_gap,
  component = 'total' AND category IS NOT NULL AND {{ reaches_five_percent("mean_pay_gap") }} AS needs_assessment,
  {{ "others"|name }},
  CASE WHEN component = 'total'
    THEN mean_pay_gap - max(CASE WHEN component = 'basic' THEN mean_pay_gap END) OVER (PARTITION BY category)
  END AS from_variable_pay,
  mean_pay_gap - unexplained_gap AS explained_gap, unexplained_gap,
  least(one_end, other_end) AS unexplained_gap_low, greatest(one_end, other_end) AS unexplained_gap_high,
  {{ d.to_text("verdict") }} AS verdict
FROM split
