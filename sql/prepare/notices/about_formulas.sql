{# Formulas that divide by zero, and infinities in the columns that formulas use, which a quotient would hide. #}
{% macro number(operand) -%}
{{ d.as_number(model.stored_name(operand.column.name)|name, operand.column.kind) }}
{%- endmacro %}
{% for formula in model.formulas %}
{% set title = formula.name|pprint %}
SELECT 'notice' AS severity,
  concat({{ ("The formula of " ~ title ~ " divides by zero in ")|sql }}, count(*),
    CASE WHEN count(*) = 1 THEN ' row' ELSE ' rows' END, ', so it is missing there.') AS message
FROM {{ t.source }}
WHERE {{ model.stored_name(formula.name)|name }} IS NULL
{% if formula.name in model.stand_ins %}
  AND {{ model.stand_ins[formula.name].listed }} IS NULL
{% endif %}
{% for operand in formula.operands.values() %}
  AND abs({{ number(operand) }}) <= 1e300
{% endfor %}
HAVING count(*) > 0

UNION ALL SELECT 'error',
  concat({{ ("The formula of " ~ title ~ " meets an infinity, or a number beyond 1e300, first at id ")|sql }}, min(id),
    '. If it means missing, list it as in missing_values = ["inf"].')
FROM {{ t.source }}
WHERE {% call(operand) any_over(formula.operands.values()) %}abs({{ number(operand) }}) > 1e300{% endcall %}

HAVING count(*) > 0
{{ "\nUNION ALL" if not loop.last }}
{% endfor %}
