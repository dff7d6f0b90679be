{# One worker's own pay, and the averages by sex in their category. The averages include them, but not the counts. #}
WITH peers AS (
  SELECT * FROM {{ r.workers }}
  WHERE basic IS NOT NULL
    {{ "AND category = (SELECT category FROM %s WHERE id = %s)" % (r.workers, worker) if model.category }}
)

SELECT whose,
  count(CASE WHEN id <> {{ worker }} THEN 1 END) AS colleagues,
  count(CASE WHEN id <> {{ worker }} AND variable > 0 THEN 1 END) AS colleagues_receiving,
  avg(basic) AS basic, avg(nullif(variable, 0)) AS variable, avg(total) AS total,
  avg({{ per_hour("basic") }}) AS basic_hourly, avg({{ per_hour("total") }}) AS total_hourly
FROM (
  SELECT peers.*, sex AS whose FROM peers
  UNION ALL SELECT peers.*, 'own' FROM peers WHERE id = {{ worker }}
) AS sides
GROUP BY whose
