{#
  The people behind each balance, with their weight before and after matching. The reference group is there once
  as it is, with no code, and then once for each group that uses it as matches.
#}
WITH weights AS (
  SELECT field, code, FALSE AS is_reference, id, 1e0 AS raw,
    CASE WHEN difference IS NULL THEN 0e0 ELSE 1e0 END AS matched
  FROM {{ t.matches }}
  UNION ALL
  SELECT field, NULL, TRUE, id, 1e0, 0e0 FROM {{ t.sides }} WHERE privileged
  UNION ALL
  SELECT uses.field, uses.code, TRUE, sides.id, 0e0, uses.uses
  FROM {{ t.uses }} AS uses
  JOIN {{ t.sides }} AS sides ON sides.field = uses.field AND sides.profile = uses.candidate
  WHERE by_field = 0 AND sides.privileged
)

SELECT field, code, is_reference, raw, matched{% for a in model.unprotected %}, {{ a.slot }}{% endfor %}

FROM weights
JOIN {{ t.coded }} AS coded ON coded.id = weights.id
