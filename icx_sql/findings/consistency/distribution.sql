{# Individuals with the same scores, counted together. Any delta or penalty can be tried on these few rows. #}
SELECT outcome, consistency, consistency_low, consistency_high, count(*) AS individuals,
  CAST(sum(CAST({{ is_unexpected(model) }} AS INTEGER)) AS BIGINT) AS unexpected
FROM {{ r.scores }}
GROUP BY outcome, consistency, consistency_low, consistency_high
