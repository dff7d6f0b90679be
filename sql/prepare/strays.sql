{# Text that is read as a number or a date must be one, be plainly missing, or be listed in the spec. #}
{% call(column) union_over(model.columns|selectattr("may_have_strays")) %}
{% set stand_ins = model.stand_ins.get(column.name) %}
{% set cell = cell_text(column) if stand_ins else d.cell(column) %}
{% set strays %}
(SELECT {{ spelling(cell) }} AS written, count(*) AS people FROM {{ t[model.rows] }} GROUP BY {{ cell }}) AS spellings
  WHERE NOT {{ is_missing("written") }} AND NOT {{ fits("written", column.reading) }}
{% if stand_ins %}
    AND NOT {{ is_among(key("written"), stand_ins.keys) }}
{% endif %}
{% endset %}
SELECT {{ notice({"stray_values": "count(*) > 1", "stray_repeats": "sum(people) > 1", "stray_value": "TRUE"},
  column=column.name|sql, reading=column.reading.name|sql, written="min(written)", more="sum(people) - 1",
  found=listed(quoted("written")), fix=model.fix_for_strays(column)) }},
  min(written) AS written
FROM {{ by_frequency(strays) }}
HAVING count(*) > 0
{% endcall %}
