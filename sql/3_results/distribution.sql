{# Individuals with the same scores, counted together. Any delta or penalty can be tried on these few rows. #}
SELECT outcome, consistency, consistency_low, consistency_high, count(*) AS individuals
FROM {{ r.scores }}
GROUP BY outcome, consistency, consistency_low, consistency_high
