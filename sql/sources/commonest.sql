{# A column's commonest spellings, with how many rows have each. #}
SELECT written, people
FROM (
  SELECT {{ d.trim(written(column)) }} AS written, count(*) AS people
  FROM {{ relation }}
  WHERE {{ d.cell(column) }} IS NOT NULL
  GROUP BY {{ by_spelling(column) }}
) AS grouped
ORDER BY people DESC, {{ d.by_code_point("written") }}
LIMIT {{ limit }}
