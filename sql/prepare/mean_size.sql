{# The mean absolute amount, if any that is audited is 0 or less. `method/amount_problems` stops at one beyond 1e18. #}
{% from "method/formulas/amounts.sql" import sum_of_amounts %}
SELECT {{ sum_of_amounts("least(abs(amount), 1e18)") }} / count(*) AS mean_size
FROM {{ t.coded }}
WHERE reason IS NULL
HAVING min(amount) <= 0
