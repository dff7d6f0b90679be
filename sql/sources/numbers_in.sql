{# For `init`: the least, the greatest and the mean of a column's plainly written numbers. #}
SELECT min(number) AS lowest, max(number) AS highest, avg(number) AS mean
FROM (SELECT {{ d.try_cast(written(column), "double") }} AS number FROM {{ relation }}) AS cells
WHERE abs(number) < 1e100
