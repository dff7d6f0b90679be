{# Before compiling: what each column holds, so that text can be typed and attributes inferred. #}
{% from "macros/text.sql" import fits, is_missing, spelling with context %}
WITH spellings AS (
{% for column in columns %}
  {{ "UNION ALL " if not loop.first }}SELECT {{ loop.index0 }} AS position, {{ spelling(d.as_text(d.cell(column), column.kind)) }} AS written, count(*) AS people
  FROM {{ relation }} GROUP BY {{ d.grouping(d.cell(column), column.kind) }}
{% endfor %}
),
-- `has_digits` spares plain words the patterns. A currency sign counts, because "$ -" is 0.
present AS (
  SELECT *, {{ d.matches("written", "[^A-Za-z]*[0-9$€£¥].*|.{0,10}[0-9].*") }} AS has_digits
  FROM spellings WHERE NOT {{ is_missing("written") }}
)
SELECT
  position,
  count(*) AS distinct_values,
  CAST(sum(people) AS BIGINT) AS present,
  avg(length(written)) AS mean_length,
{% for reading in readings %}
  CAST(sum(CASE WHEN NOT has_digits THEN 0 WHEN {{ fits("written", reading) }} THEN people ELSE 0 END) AS BIGINT) AS fitting_{{ loop.index0 }},
{% endfor %}
  CAST(sum(CASE WHEN has_digits THEN people ELSE 0 END) AS BIGINT) AS with_digits,
  min(written) AS example, max(written) AS last_example
FROM present
GROUP BY position
