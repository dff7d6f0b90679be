{# Each individual's k nearest. For an amount, a neighbour has that in place of an outcome. #}
{% if model.scale.is_amount %}
SELECT neighbours.id, rank, neighbour_id, distance,
  CAST(NULL AS INTEGER) AS neighbour_outcome, coded.amount AS neighbour_amount
FROM {{ t.neighbours }} AS neighbours
JOIN {{ t.coded }} AS coded ON coded.id = neighbours.neighbour_id
{% else %}
SELECT id, rank, neighbour_id, distance, neighbour_outcome FROM {{ t.neighbours }} AS neighbours
{% endif %}
{{ d.stored_order("neighbours.id, rank") }}
