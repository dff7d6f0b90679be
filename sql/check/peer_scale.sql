{# How many peers there are, and a centre and a unit for their y: the median, and the span of the middle 90%. #}
SELECT count(*) AS peers, min(y) AS lowest, {{ quantile("y", 0.5) }} AS centre,
  coalesce(nullif({{ quantile("y", 0.95) }} - {{ quantile("y", 0.05) }}, 0), nullif(max(y) - min(y), 0), 1e0) AS unit
FROM (SELECT y, {{ ranking("y") }} FROM {{ t.peers }} WHERE y IS NOT NULL) AS ranked
