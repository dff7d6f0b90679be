{# How many tests are significant, beside the same count for privileged people. #}
SELECT attribute,
  {{ tally("NOT privileged AND difference IS NOT NULL") }} AS tested,
  {{ tally("NOT privileged AND significant") }} AS cases,
  {{ tally("privileged AND difference IS NOT NULL") }} AS mirror_tested,
  {{ tally("privileged AND significant") }} AS mirror_cases
FROM {{ t.situation_tests }}
GROUP BY attribute
