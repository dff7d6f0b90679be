{# Weighted sums of each attribute on each side. A number counts as a share of its span, and a level as 1 or 0. #}
WITH each_value AS (
  SELECT field, code, is_reference, raw, matched, 0 AS position, 0 AS level, 0e0 AS x
  FROM {{ t.weighted_people }} WHERE FALSE
{% for a in model.unprotected if a.scaled %}
  UNION ALL SELECT field, code, is_reference, raw, matched, {{ a.number }}, 0, ({{ a.slot }} - centre) / span
  FROM {{ t.weighted_people }}
  CROSS JOIN (SELECT centre, span FROM {{ t.attributes }} WHERE position = {{ a.number }}) AS scale
  WHERE {{ a.slot }} IS NOT NULL
{% endfor %}
{% for a in model.unprotected if not a.scaled %}
  UNION ALL SELECT field, code, is_reference, raw, matched, {{ a.number }}, {{ a.slot }}, 1e0
  FROM {{ t.weighted_people }}
{% endfor %}
)

SELECT field, code, is_reference, position, level,
  sum(raw) AS raw, sum(raw * x) AS raw_x, sum(raw * x * x) AS raw_xx,
  sum(matched) AS matched, sum(matched * x) AS matched_x
FROM each_value
GROUP BY field, code, is_reference, position, level
