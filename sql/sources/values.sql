{# For `init`: a column's commonest values, starting with those that do not fit a reading. #}
SELECT {{ d.trim("written") }} AS value, people, is_number
FROM (
  SELECT written, people, {{ fits("written", reading) }} AS is_number
  FROM (
    SELECT {{ spelling(written(column)) }} AS written, count(*) AS people
    FROM {{ relation }}
    GROUP BY {{ by_spelling(column) }}
  ) AS spellings
  WHERE NOT {{ is_missing("written") }}
) AS present
ORDER BY is_number, people DESC, {{ d.by_code_point("written") }}
LIMIT {{ limit }}
