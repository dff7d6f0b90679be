{# The neighbours of each new row, in order. #}
SELECT queries.place, neighbour_id, distance
FROM {{ t.neighbours }} AS neighbours
JOIN {{ t.queries }} AS queries ON queries.id = neighbours.id
ORDER BY queries.place, rank
