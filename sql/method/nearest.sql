{# Each person's k nearest, and all who tie with the k-th: everyone who has fewer than k people closer than them. #}
WITH ranked AS (
  SELECT *,
    rank() OVER (PARTITION BY id ORDER BY distance) - 1 AS people_closer,
    row_number() OVER (PARTITION BY id ORDER BY distance, neighbour_id) AS rank
  FROM {{ t.pairs }}
  WHERE {{ is_near_enough("distance", search.max_distance) }}
)

SELECT * FROM ranked WHERE people_closer < {{ spec.k }}
