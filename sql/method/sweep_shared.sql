{# Under ties = "share": the neighbours' outcomes as they would be at each k up to the audit's. #}
WITH with_last_k AS (
  -- A distance is the radius for each k whose k-th neighbour is at it. The last is also that of every larger k.
  SELECT *, CASE WHEN is_last OR closer + tied > {{ spec.k }} THEN {{ spec.k }} ELSE closer + tied END AS last_k
  FROM {{ t.counts_by_radius }}
  WHERE tied > 0 AND closer < {{ spec.k }}
),

each_k AS (
  SELECT *, {{ d.series("closer + 1", "last_k") }} AS k FROM with_last_k
)

SELECT k, outcome, people,
  {{ shared_total_and_weight() }}
FROM (SELECT *, {{ places("k") }} AS places FROM each_k) AS with_places
