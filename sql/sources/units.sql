{# The currency and percent signs in a column of numbers, each with an example. A bare 0 suits any. #}
SELECT {{ d.replace("written", not_unit, "") }} AS unit, max(written) AS example
FROM (SELECT DISTINCT {{ d.cell(column) }} AS written FROM {{ relation }}) AS spellings
WHERE {{ fits("written", reading) }} AND trim(written) <> '0'
GROUP BY 1 ORDER BY 1
