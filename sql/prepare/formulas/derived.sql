{# The columns of `[derived]`. Only quoted names, numbers and the signs + - * / reach the SQL from a user's formula. #}

{# The relation `raw`, with a column for each formula in `layers`, so that later queries read it like any other. #}
{% macro with_derived(layers, raw, may_not_fit=false) -%}
{% if layers %}
{% set layer = layers[-1] %}
(
  SELECT *
{% for formula in layer.formulas %}
    , {{ d.as_number(worked_out(formula.expression, formula, layer), "double") }} AS {{ formula.name|name }}
{% endfor %}
  FROM (
    SELECT *
{% for operand in layer.operands.values() %}
      , {{ keys_and_values(operand, may_not_fit) }}
{% endfor %}
    FROM {{ with_derived(layers[:-1], raw, may_not_fit) }}
  ) AS operands
) AS with_derived
{%- else %}
{{ raw }}
{%- endif %}
{%- endmacro %}

{# Everything is a double, and a date is seconds. With no `formula`, the operands are columns of the coded rows. #}
{% macro worked_out(part, formula=none, layer=none) -%}
{% if part is number %}
{{ part|sql }}
{%- elif part is string and not formula %}
{{ part }}
{%- elif part is string %}
{% set operand = layer.operands[part] %}
{{ d.as_number(stood_in(operand) if operand.entries else operand.value, operand.column.kind) }}
{%- else %}
{% set left, right = worked_out(part.left, formula, layer), worked_out(part.right, formula, layer) %}
{% if part.sign == "/" %}
({{ left }} / nullif({{ right }}, 0e0))
{%- elif formula and formula.is_date(part.left) %}
(({{ left }} - {{ right }}) / 86400e0)
{%- else %}
({{ left }} {{ part.sign }} {{ right }})
{%- endif %}
{%- endif %}
{%- endmacro %}

{# In a query of `with_derived`: the text of an operand that could not be read, or NULL. #}
{% macro unread_operand(operands) -%}
CASE WHEN FALSE THEN {{ d.null("text") }}
{% for operand in operands if operand.column.reading %}
{% set text = cell_text(operand.column) %}
      WHEN {{ operand.value }} IS NULL AND {{ listed_text(operand) }} IS NULL AND NOT {{ is_missing(text) }}
        THEN {{ text }}
{% endfor %}
    END
{%- endmacro %}
