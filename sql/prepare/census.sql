{# The counts from which Python sizes the search's masks, tree and batches. #}
WITH common AS (
  -- Codes go by falling frequency, so the common levels are those up to this one.
  SELECT field, max(CASE WHEN people > {{ rare_people }} THEN code END) AS common_levels
  FROM {{ t.levels }}
  GROUP BY field
),

-- Each number's mean distance from its centre, as a share of its span.
spreads AS (
  SELECT 0 AS field, 0e0 AS spread
{% for a in model.numbers %}
  UNION ALL SELECT {{ a.number }}, avg(abs({{ a.slot }} - centre) / span)
  FROM {{ t.coded }}
  CROSS JOIN (SELECT centre, span FROM {{ t.attributes }} WHERE position = {{ a.number }}) AS scale
  WHERE reason IS NULL
{% endfor %}
)

SELECT position, individuals, missing, lowest, highest,
  coalesce(common_levels, 0) AS common_levels, coalesce(spread, 0) AS spread
FROM {{ t.attributes }} AS attributes
LEFT JOIN common ON common.field = attributes.position
LEFT JOIN spreads ON spreads.field = attributes.position
