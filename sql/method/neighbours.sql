{# The k neighbours who are listed for each person: by distance, and among equals by id. #}
SELECT id, outcome, CAST(rank AS INTEGER) AS rank, neighbour_id, distance, neighbour_outcome
FROM {{ t.nearest }}
WHERE rank <= {{ spec.k }}
