{# Each individual's k nearest. #}
SELECT id, rank, neighbour_id, distance, neighbour_outcome FROM {{ t.neighbours }}
{{ d.stored_order("id, rank") }}
