{# The mean absolute amount, or no row if every amount is above 0 and so has a logarithm. #}
{# The cap of 1e18 prevents an overflow here. `method/amount_problems` then refuses any amount beyond it. #}
SELECT {{ sum_of_amounts("least(abs(amount), 1e18)") }} / count(*) AS mean_size
FROM {{ t.coded }}
WHERE reason IS NULL
HAVING min(amount) <= 0
