{# A column's commonest spellings, with how many rows have each, and how many spellings there are in all. #}
{% set cell = d.cell(column) %}
SELECT {{ d.trim("written") }} AS written, people, spellings
FROM (
  SELECT written, people, count(*) OVER () AS spellings
  FROM (
    SELECT {{ d.as_text(cell, column.kind) }} AS written, count(*) AS people
    FROM {{ relation }}
    WHERE {{ cell }} IS NOT NULL
    GROUP BY {{ d.grouping(cell, column.kind) }}
  ) AS grouped
  ORDER BY people DESC, {{ d.by_code_point("written") }}
  LIMIT {{ most }}
) AS commonest
ORDER BY people DESC, 1
