{# Under ties = "first": the neighbours' outcomes as they would be at each k up to the audit's. #}
WITH running AS (
  SELECT outcome, rank,
    sum(neighbour_outcome) OVER (PARTITION BY id ORDER BY rank) AS total,
    -- Someone with too few neighbours keeps their last score at every larger k.
    CASE WHEN rank = max(rank) OVER (PARTITION BY id) THEN {{ spec.k }} ELSE rank END AS last_k
  FROM {{ t.neighbours }}
),

merged AS (
  SELECT outcome, rank, total, last_k, count(*) AS people
  FROM running
  GROUP BY outcome, rank, total, last_k
)

SELECT {{ d.series("rank", "last_k") }} AS k, outcome, people, total, rank AS weight FROM merged
