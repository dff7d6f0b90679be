{# Text that is read as a number or a date must be one, or be plainly missing. #}
{% from "macros/text.sql" import fits, is_missing, quoted, spelling with context %}
{% for column in model.columns if column.may_have_strays %}
{% set text = d.cell(column) %}
{{ "UNION ALL " if not loop.first }}SELECT
  concat({{ ("Column %r is read as %s, but holds " % (column.name, column.reading.name))|sql }}, {{ quoted("min(written)") }},
    CASE WHEN sum(people) > 1 THEN concat(' and ', sum(people) - 1, ' more that do not fit') ELSE '' END, '.') AS message,
  {{ column.name|sql }} AS column_name, min(written) AS written
FROM (SELECT {{ spelling(text) }} AS written, count(*) AS people FROM {{ t.raw }} GROUP BY {{ text }}) AS spellings
WHERE NOT {{ is_missing("written") }} AND NOT {{ fits("written", column.reading) }}
HAVING count(*) > 0
{% endfor %}
