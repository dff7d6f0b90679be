{# Formulas that divide by zero, and infinities in the columns that formulas use, which a quotient would hide. #}
{% macro number(operand) -%}
{{ d.as_number(model.stored_name(operand.column.name)|name, operand.column.kind) }}
{%- endmacro %}
{% call(formula) union_over(model.formulas) %}
SELECT {{ notice("division_by_zero", column=formula.name|sql, rows="count(*)") }}
FROM {{ t.source }}
WHERE {{ model.stored_name(formula.name)|name }} IS NULL
{% if formula.name in model.stand_ins %}
  AND {{ model.stand_ins[formula.name].listed }} IS NULL
{% endif %}
{% for operand in formula.operands.values() %}
  AND abs({{ number(operand) }}) <= 1e300
{% endfor %}
HAVING count(*) > 0

UNION ALL SELECT {{ notice("infinite_operand", column=formula.name|sql, first="min(id)") }}
FROM {{ t.source }}
WHERE {% call(operand) any_over(formula.operands.values()) %}abs({{ number(operand) }}) > 1e300{% endcall %}

HAVING count(*) > 0
{% endcall %}
