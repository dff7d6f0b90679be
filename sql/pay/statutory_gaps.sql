{# Women's pay against men's on each basis: in each category, and for everyone, whose category is NULL. #}
{% macro of(sex, figure) %}max(CASE WHEN sex = {{ sex|sql }} THEN {{ figure }} END){% endmacro %}
WITH by_sex AS (
  SELECT category, component, sex, count(*) AS workers, {{ tally("amount > 0") }} AS receiving,
    {{ sum_of_amounts("averaged") }} / nullif(count(averaged), 0) AS mean,
    percentile_cont(0.5) WITHIN GROUP (ORDER BY averaged) AS median
  FROM (
    -- Variable pay is averaged over those who receive any.
    SELECT CASE WHEN NOT is_everyone THEN category END AS category, component, sex, amount,
      CASE WHEN component <> 'variable' OR amount > 0 THEN amount END AS averaged
    FROM {{ t.statutory_amounts }}
    CROSS JOIN (VALUES (TRUE){{ ", (FALSE)" if model.category }}) AS scopes (is_everyone)
  ) AS amounts
  GROUP BY category, component, sex
)

SELECT category, component,
{% for name, sex in (("women", "women"), ("men", "men"), ("others", "other")) %}
  coalesce({{ of(sex, "workers") }}, 0) AS {{ name|name }},
{% endfor %}
{% for sex in ("women", "men") %}
  coalesce({{ of(sex, "receiving") }}, 0) AS {{ sex }}_receiving, {{ of(sex, "mean") }} AS {{ sex }}_mean,
{% endfor %}
  {{ pay_gap(of("women", "mean"), of("men", "mean")) }} AS mean_pay_gap,
  {{ pay_gap(of("women", "median"), of("men", "median")) }} AS median_pay_gap
FROM by_sex
GROUP BY category, component
