{# The groups of each protected or `by` column, named by their commonest spelling. Code 0 is the missing value. #}
{% from "prepare/formulas/groups.sql" import frequency, group_name, name_or_missing %}
WITH sizes AS (
  SELECT 0 AS field, 0 AS code, FALSE AS declared, CAST(0 AS BIGINT) AS people WHERE FALSE
{% for field in model.protected + model.by %}
  UNION ALL SELECT {{ field.number }}, {{ field.slot }}, {{ (field.labels != [])|sql }}, count(*)
  FROM {{ t.coded }} WHERE reason IS NULL GROUP BY {{ field.slot }}
{% endfor %}
),

spellings AS (
  SELECT field, code, place, folded, {{ group_name() }} AS value, {{ frequency() }} AS frequency
  FROM {{ t.levels }}
  WHERE field IN (SELECT field FROM sizes)
),

named AS (
  SELECT sizes.*, place, folded, {{ name_or_missing("spellings.value") }} AS value,
    coalesce(folded <> '(unknown)', FALSE) AS known
  FROM sizes
  LEFT JOIN (SELECT * FROM spellings WHERE frequency = 1) AS spellings
    ON spellings.field = sizes.field AND spellings.code = sizes.code
)

SELECT field, code, value, known,
  -- If the spec names no privileged value, the largest known group is the reference.
  known AND CASE WHEN declared THEN place IS NOT NULL
    ELSE row_number() OVER (PARTITION BY field ORDER BY known DESC, people DESC, folded) = 1
  END AS privileged
FROM named
