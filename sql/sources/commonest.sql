{# A column's commonest spellings, with how many rows have each. #}
{% set cell = d.cell(column) %}
SELECT written, people
FROM (
  SELECT {{ d.trim(d.as_text(cell, column.kind)) }} AS written, count(*) AS people
  FROM {{ relation }}
  WHERE {{ cell }} IS NOT NULL
  GROUP BY {{ d.grouping(cell, column.kind) }}
) AS grouped
ORDER BY people DESC, {{ d.by_code_point("written") }}
LIMIT {{ limit }}
