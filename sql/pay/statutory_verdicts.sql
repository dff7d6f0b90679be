{#
  The verdicts that set women against men, or men against women, overall and in each category. There are none unless
  one sex is a single group and the other is the whole reference group.
#}
WITH sides AS (
  SELECT DISTINCT names.code, privileged, workers.sex
  FROM {{ t.coded }} AS coded
  JOIN {{ t.workers }} AS workers ON workers.id = coded.id
  JOIN {{ t.group_names }} AS names ON field = {{ model.sex.number }} AND names.code = coded.{{ model.sex.slot }}
),

compared_sex AS (
  SELECT own.code, own.sex
  FROM sides AS own CROSS JOIN sides AS any_side
  WHERE own.sex <> 'other' AND NOT own.privileged
  GROUP BY own.code, own.sex
  HAVING {{ tally("any_side.sex = own.sex") }} = 1
    AND {{ tally("any_side.privileged <> (any_side.sex NOT IN (own.sex, 'other'))") }} = 0
)

SELECT by_field = 0 AS is_everyone, by_value, sex = 'women' AS is_of_women, reference_mean, gap_low, gap_high,
  CASE WHEN p_value IS NOT NULL THEN gap END AS gap,
  CASE WHEN sex = 'men' AND verdict = 'worse' THEN 'better' WHEN sex = 'men' AND verdict = 'better' THEN 'worse'
    ELSE verdict END AS verdict
FROM {{ t.named_gaps }} AS gaps
JOIN compared_sex ON compared_sex.code = gaps.code
WHERE field = {{ model.sex.number }} AND by_field IN (0{{ ", %d" % model.category.number if model.category }})
