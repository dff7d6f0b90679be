{# Codes among numbers, outliers that flatten an attribute, and a protected column with a group for every number. #}
{% macro text(number) %}{{ d.as_text(number, "double") }}{% endmacro %}
{# To a multiple of 10^digits. It goes by way of text, so that 0.3 does not come out as 0.30000000000000004. #}
{% macro rounded(number, way) -%}
CAST(concat(CAST({{ way }}({{ number }} / power(10e0, digits)) AS BIGINT), 'e', digits) AS {{ d.double }})
{%- endmacro %}
WITH apart AS (
  SELECT ranked.field, name, role, value, {{ text("value") }} AS written
  FROM {{ t.ranked }} AS ranked
  JOIN {{ t.spreads }} AS spreads ON spreads.field = ranked.field
  WHERE may_be_code AND treated_as IN ('numbers', 'groups', 'bands') AND (role <> 'protected' OR distinct_values > 20)
    AND CASE WHEN plain_low IS NULL THEN value > 1000
      WHEN value < 0 AND plain_low > 0 AND distinct_values > 20 THEN TRUE
      -- Among the other numbers, a code is far commoner than any of them.
      WHEN value >= 9999 AND value < plain_high THEN people >= greatest(10, 3 * commonest)
      -- Otherwise it stands well clear of them, and further still if it is lone, or could be an attribute's cap.
      ELSE greatest(value - plain_high, plain_low - value) >= greatest(5, (plain_high - plain_low)
        * CASE WHEN people < 2 OR (value >= 99999 AND role = 'attribute') THEN 3e0 ELSE 0.25e0 END)
    END
),

codes AS (
  SELECT field, name, {{ d.joined("written", ", ", "value") }} AS listed FROM apart GROUP BY field, name
),

flattened AS (
  -- The range to propose takes in every value that is no further from the bulk than the bulk is wide.
  SELECT spreads.field, name, lowest, highest,
    min(value) AS kept_low, max(value) AS kept_high,
    CAST(floor(log10((bulk_high - bulk_low) / 3)) AS INTEGER) AS digits
  FROM {{ t.spreads }} AS spreads
  JOIN {{ t.attributes }} AS attributes ON attributes.position = spreads.field
  JOIN {{ t.ranked }} AS ranked ON ranked.field = spreads.field
  WHERE treated_as = 'numbers' AND spreads.present >= {{ enough_rows }}
    AND bulk_high - bulk_low > 1e-100 AND 50 * (bulk_high - bulk_low) < highest - lowest
    AND value BETWEEN 2 * bulk_low - bulk_high AND 2 * bulk_high - bulk_low
  GROUP BY spreads.field, name, lowest, highest, bulk_low, bulk_high
  HAVING count(*) >= 5
),

ranges AS (
  SELECT field, name, {{ text("lowest") }} AS lowest, {{ text("highest") }} AS highest,
    concat({{ text("range_low") }}, ', ', {{ text("range_high") }}) AS ends
  FROM (
    SELECT *, {{ rounded("kept_low", "floor") }} AS range_low, {{ rounded("kept_high", "ceil") }} AS range_high
    FROM flattened
  ) AS rounded
)

SELECT field, {{ notice("code_among_numbers", "listed", column="name") }}
FROM codes

UNION ALL SELECT field, {{ notice("flattened_by_outliers", "lowest", "highest", "ends", column="name") }}
FROM ranges

UNION ALL SELECT field, {{ notice("group_for_each_number", "distinct_values", "edges", column="name") }}
FROM {{ t.bands }} WHERE treated_as = 'groups'
