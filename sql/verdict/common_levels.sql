{# The levels and groups that can have a term in the scorecard, under their commonest spelling. #}
WITH spellings AS (
  SELECT field, code, folded, {{ d.trim("written") }} AS value,
    {{ frequency() }} AS frequency
  FROM {{ t.levels }}
  WHERE code BETWEEN 1 AND {{ most_levels }} AND field NOT IN (SELECT field FROM {{ t.group_names }})
)

SELECT field, code, folded AS label, value, FALSE AS privileged, TRUE AS known FROM spellings WHERE frequency = 1
UNION ALL
SELECT field, code, value, value, privileged, known
FROM {{ t.group_names }} WHERE privileged OR code <= {{ most_levels }}
