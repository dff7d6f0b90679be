{# The same for an amount, which a neighbour has in place of an outcome. #}
SELECT neighbours.id, rank, neighbour_id, distance,
  CAST(NULL AS INTEGER) AS neighbour_outcome, coded.amount AS neighbour_amount
FROM {{ t.neighbours }} AS neighbours
JOIN {{ t.coded }} AS coded ON coded.id = neighbours.neighbour_id
{{ d.stored_order("neighbours.id, rank") }}
