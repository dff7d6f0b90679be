{# The five metrics at each k up to the audit's, and at each delta. They need no further search. #}
WITH scored AS (
  SELECT k, {{ consistency(model.scale) }} AS consistency, people FROM {{ t.by_k }}
),

-- Scores between two adjacent deltas are flagged together, so they are added up together, under the least of them.
distribution AS (
  SELECT k, min(consistency) AS consistency, CAST(sum(people) AS BIGINT) AS people,
    CAST(sum(people * {{ high_bits("consistency") }}) AS BIGINT) AS high,
    CAST(sum(people * {{ low_bits("consistency") }}) AS BIGINT) AS low
  FROM (SELECT *, {{ d.whole("consistency * 20 + 0.5e0") }} AS nearest_step FROM scored) AS with_steps
  GROUP BY k, nearest_step, {{ is_flagged("consistency", "nearest_step / 20e0") }}
  -- Every k has its rows, even if no one has a score.
  UNION ALL SELECT k, NULL, 0, 0, 0 FROM (SELECT {{ d.series("1", spec.k) }} AS k) AS every_k
),

deltas AS (
  SELECT step / 20e0 AS delta FROM (SELECT {{ d.series("0", "20") }} AS step) AS steps
)

SELECT CAST(k AS INTEGER) AS k, delta,
  {{ five_metrics("delta", spec.penalty|sql, "people", ("high", "low")) }}
FROM distribution CROSS JOIN deltas
GROUP BY k, delta
