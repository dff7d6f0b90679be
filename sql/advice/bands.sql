{# Where to cut each column that has too many numbers for each to be a protected group of its own. #}
{% macro text(number) %}{{ d.as_text(number, "double") }}{% endmacro %}
SELECT field, name, treated_as, distinct_values,
  CASE WHEN characteristic = 'age' AND first_third > 0 AND second_third < 120 THEN '25, 40, 62'
    WHEN first_third = second_third THEN {{ text("bulk_high") }}
    ELSE concat({{ text("first_third") }}, ', ', {{ text("second_third") }})
  END AS edges
FROM {{ t.spreads }}
WHERE treated_as IN ('groups', 'numbers', 'clamped', 'dates') AND holds = ''
  AND distinct_values > CASE characteristic WHEN 'age' THEN 12 WHEN '' THEN 20 ELSE 1000 END
