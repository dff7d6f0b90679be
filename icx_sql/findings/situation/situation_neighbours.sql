{# The two sets of people behind each situation test. #}
SELECT {{ d.to_text("''") }} AS attribute, id, FALSE AS privileged, rank, neighbour_id, distance,
  CAST(neighbour_outcome AS INTEGER) AS neighbour_outcome
FROM {{ t.neighbours }} WHERE FALSE
{% for test in situation_tests if not test.of_privileged %}
{% for side, is_privileged in ((test.own, false), (test.other, true)) %}

UNION ALL SELECT {{ test.column.name|sql }}, id, {{ is_privileged|sql }},
  rank, neighbour_id, distance, neighbour_outcome
FROM {{ t[side.prefix ~ "neighbours"] }}
WHERE id IN (SELECT id FROM {{ r.situation }} WHERE attribute = {{ test.column.name|sql }})
{% endfor %}
{% endfor %}
