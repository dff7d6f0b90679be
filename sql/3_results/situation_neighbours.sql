{# The two sets of comparators behind each row of the situation test. #}
SELECT {{ d.to_text("''") }} AS attribute, id, FALSE AS privileged, rank, neighbour_id, distance, neighbour_outcome
FROM {{ t.neighbours }} WHERE FALSE
{% for field in model.tested %}
{% for side in ("unprivileged", "privileged") %}
UNION ALL SELECT {{ field.name|sql }}, id, {{ "TRUE" if side == "privileged" else "FALSE" }}, rank, neighbour_id, distance, neighbour_outcome
FROM {{ t["%s_%d_neighbours" % (side, field.number)] }}
WHERE id IN (SELECT id FROM {{ r.situation }} WHERE attribute = {{ field.name|sql }})
{% endfor %}
{% endfor %}
