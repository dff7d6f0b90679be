{# The situation test of each person with a negative outcome in a known group outside the reference group. #}
SELECT attribute, id, ours AS own_negative_rate, theirs AS privileged_negative_rate,
  difference, ci_low, ci_high, significant, own_neighbours, other_neighbours AS privileged_neighbours, value
FROM {{ t.situation_tests }}
WHERE NOT privileged
{{ d.stored_order("id, attribute") }}
