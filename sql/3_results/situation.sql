{# Each unprivileged person with a negative outcome: how their nearest in their own group fared, against their nearest privileged. #}
SELECT attribute, id, ours AS own_negative_rate, theirs AS privileged_negative_rate, difference, ci_low, ci_high, significant,
  own_neighbours, other_neighbours AS privileged_neighbours
FROM {{ t.comparisons }} WHERE NOT privileged
{{ d.stored_order("id, attribute") }}
