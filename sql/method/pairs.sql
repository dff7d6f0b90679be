{# Each query q beside every other candidate c, with the distance between them. #}
SELECT q.id, q.outcome, c.id AS neighbour_id, c.outcome AS neighbour_outcome,
  {{ distance(search.attributes) }} AS distance
FROM {{ t.people }} AS q
JOIN {{ t.people }} AS c ON c.id <> q.id{{ and_same_stratum(search.strata, "c", "q") }}
CROSS JOIN {{ t.spans }}
WHERE q.is_query = 1 AND c.is_candidate = 1{{ and_another_person(search.has_persons) }}
{% for limit in search.limits %}
  AND c.{{ limit.value }} <= {{ most(limit, "q." ~ limit.value) }}
{% endfor %}
