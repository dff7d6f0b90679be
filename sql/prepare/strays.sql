{# Text that is read as a number or a date must be one, be plainly missing, or be listed in the spec. #}
{% from "prepare/formulas/stand_ins.sql" import cell_text %}
{% from "prepare/formulas/text.sql" import fits, is_among, is_missing, key, listed, quoted, spelling %}
{% for column in model.columns if column.may_have_strays %}
{% set stand_ins = model.stand_ins.get(column.name) %}
{% set cell = cell_text(column) if stand_ins else d.cell(column) %}
SELECT
  concat('Column ', {{ column.name|pprint|sql }}, ' is read as ', {{ column.reading.name|sql }}, ', but holds ',
    {{ quoted("min(written)") }},
    CASE WHEN sum(people) > 1 THEN concat(' and ', sum(people) - 1, ' more that do not fit') ELSE '' END,
    CASE WHEN count(*) > 1 THEN concat('. Values found: ', {{ listed(quoted("written")) }}) ELSE '' END,
    {{ (". " ~ model.advice_on_strays(column))|sql }}) AS message,
  {{ column.name|sql }} AS column_name, min(written) AS written
FROM (
  SELECT *, row_number() OVER (ORDER BY people DESC, {{ d.by_code_point("written") }}) AS place
  FROM (
    SELECT {{ spelling(cell) }} AS written, count(*) AS people FROM {{ t[model.rows] }} GROUP BY {{ cell }}
  ) AS spellings
  WHERE NOT {{ is_missing("written") }} AND NOT {{ fits("written", column.reading) }}
{% if stand_ins %}
    AND NOT {{ is_among(key("written"), stand_ins.keys) }}
{% endif %}
) AS strays
HAVING count(*) > 0
{{ "UNION ALL" if not loop.last }}
{% endfor %}
