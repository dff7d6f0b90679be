{# How a row of the source, which is the relation `raw`, gets its id, and how its cells get their types. #}

{# A column of the source as text, and what to group by to list those spellings. #}
{% macro written(column) %}{{ d.as_text(d.cell(column), column.kind) }}{% endmacro %}
{% macro by_spelling(column) %}{{ d.grouping(d.cell(column), column.kind) }}{% endmacro %}

{# A field of the stored rows, as text and as a number. #}
{% macro stored_text(field, table="") %}{{ d.as_text(table ~ field.stored|name, field.kind) }}{% endmacro %}
{% macro stored_number(field, table="") %}{{ d.as_number(table ~ field.stored|name, field.kind) }}{% endmacro %}
{% macro number_of(column, model, table="") -%}
{{ d.as_number(table ~ model.stored_name(column)|name, model.kind_of(column)) }}
{%- endmacro %}

{# A column with no `missing_values` or `read_as`, as it is stored. #}
{% macro typed(column, raw) -%}
{% if column.reading_if_all_fit %}
CASE WHEN {{ all_fit(column, raw) }}
    THEN {{ respelled(d.cell(column), column.reading_if_all_fit) }} ELSE {{ d.cell(column) }} END
{%- elif column.reading %}
{{ parsed(d.cell(column), column.reading) }}
{%- else %}
{{ d.cell(column) }}
{%- endif %}
{%- endmacro %}

{# Whether every cell fits the reading. A compiled script asks when it runs, since words may have joined the digits. #}
{% macro all_fit(column, raw) -%}
(
      SELECT bool_and({{ is_missing("written") }} OR {{ fits("written", column.reading_if_all_fit) }})
        AND bool_or(NOT {{ is_missing("written") }})
      FROM (SELECT DISTINCT {{ d.cell(column) }} AS written FROM {{ raw }}) AS spellings
    )
{%- endmacro %}

{# The text parsed and then written out again, so that `1.0` and `1` are spelled alike. #}
{% macro respelled(text, reading) -%}
{{ d.as_text(parsed(text, reading), reading.kind) }}
{%- endmacro %}

{# A cell's text, or NULL if its stored value spells the same. #}
{% macro lost_spelling(model, column, raw) -%}
{% set cell = d.as_text(d.cell(column), "text") %}
{% if column.name in model.stand_ins %}
{% set stand_ins = model.stand_ins[column.name] %}
{% if column.reading %}
coalesce({{ listed_text(stand_ins) }}, nullif({{ cell }}, {{ d.as_text(stand_ins.value, column.kind) }}))
{%- else %}
{{ listed_text(stand_ins) }}
{%- endif %}
{%- elif column.reading_if_all_fit %}
nullif({{ cell }}, {{ typed(column, raw) }})
{%- elif not column.reading %}
nullif({{ cell }}, trim({{ cell }}))
{%- elif column.reading.formats or column.reading.rewrites|length > 1 %}
{# Parsing these again would be slow, and few would match their stored spelling, so all are kept. #}
{{ cell }}
{%- else %}
nullif({{ cell }}, {{ respelled(d.cell(column), column.reading) }})
{%- endif %}
{%- endmacro %}

{% macro id_of_row(model, raw) -%}
{% if model.id is none %}
{{ row_number(model) }}
{%- elif model.id_is_text %}
{% set trimmed %}nullif(trim({{ written(model.id) }}), ''){% endset %}
{{ d.by_code_point(trimmed) }}
{%- elif model.id.kind == "double" %}
{{ d.as_number(typed(model.id, raw), "double") }}
{%- else %}
{{ typed(model.id, raw) }}
{%- endif %}
{%- endmacro %}

{# The source with its derived columns. `all_fit` can reorder the rows, so they are numbered before it runs. #}
{% macro numbered_rows(model, raw) -%}
{% set rows = with_derived(model.layers, raw) %}
{% if model.decides_readings_late or model.stand_ins %}
(
  SELECT *
{% if model.decides_readings_late and not model.has_row_numbers %}
    , row_number() OVER () AS {{ row_number(model) }}
{% endif %}
{% for stand_ins in model.stand_ins.values() %}
    , {{ keys_and_values(stand_ins) }}
{% endfor %}
  FROM {{ rows }}
) AS numbered
{%- else %}
{{ rows }}
{%- endif %}
{%- endmacro %}

{% macro row_number(model) -%}
{{ model.where.row_column if model.decides_readings_late or model.has_row_numbers else "row_number() OVER ()" }}
{%- endmacro %}
