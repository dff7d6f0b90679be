{#
  Cells that stand for something else in a column of numbers or dates: those under `missing_values` and `read_as`. `s`
  is the column's `StandIns`.
#}

{# For a select list: what the other macros read of a cell, worked out once. #}
{% macro keys_and_values(s, may_not_fit=false) -%}
{% if s.column.reading %}
{% if s.keys %}
{{ key(cell_text(s.column)) }} AS {{ s.key }},
{% endif %}
    {{ (parsed_if_fit if may_not_fit else parsed)(cell_text(s.column), s.column.reading) }} AS {{ s.value }}
{%- else %}
{{ d.cell(s.column) }} AS {{ s.value }}
{%- endif %}
{%- endmacro %}

{# A cell as text, whether this source holds the column as text or as numbers. #}
{% macro cell_text(column) -%}
{{ d.as_text(d.to_text(d.cell(column)), "text") }}
{%- endmacro %}

{# The cell's value, or what it stands for. #}
{% macro stood_in(s) -%}
{% set number = d.as_number(s.value, s.column.kind) %}
CASE WHEN FALSE THEN NULL
{% for keys, stands_for in s.by_key %}
    WHEN {{ is_among(s.key, keys) }} THEN {{ literal(stands_for, s.column.kind) }}
{% endfor %}
{% for code, stands_for in s.by_code %}
    WHEN {{ number }} = {{ code|sql }} THEN {{ literal(stands_for, s.column.kind) }}
{% endfor %}
    ELSE {{ number if s.read_as and s.column.kind != "integer" else s.value }}
  END
{%- endmacro %}

{% macro literal(number, kind) -%}
{{ number|int if number is not none and kind == "integer" else number|sql }}
{%- endmacro %}

{# The cell's own text if it stands for something else, and otherwise NULL. #}
{% macro listed_text(s) -%}
CASE WHEN {{ is_among(s.key, s.keys) if s.keys else "FALSE" }}
{% if s.by_code %}
    OR {{ is_among(d.as_number(s.value, s.column.kind), s.by_code|map("first")) }}
{% endif %}
    THEN {{ cell_text(s.column) if s.column.reading else d.as_text(s.value, s.column.kind) }} END
{%- endmacro %}

{# A column of the table `source` as text. A cell that stands for something else keeps its own. #}
{% macro text_of(stored, kind, s, table="") -%}
{% set text = d.as_text(table ~ stored|name, kind) %}
{% if s %}coalesce({{ table }}{{ s.listed }}, {{ text }}){% else %}{{ text }}{% endif %}
{%- endmacro %}
