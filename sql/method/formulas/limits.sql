{# A comparator's limits, which `compiler/limits.py` describes. #}

{% macro value_of(limit, row) -%}
{{ "-" if limit.sign < 0 }}{{ row }}.{{ limit.column }}
{%- endmacro %}

{#
  The largest value that a candidate may have, given the query's. Doubles hold decimals only to 15 digits, so the
  limit moves by 2^-50 of its terms: outwards, so that exactly the tolerance passes, or inwards if it must not.
#}
{% macro most(limit, value) -%}
{% set tolerance %}({{ limit.tolerance|sql }} + ({{ limit.share|sql }}) * abs({{ value }})){% endset %}
({{ value }} + {{ tolerance }}
    {{ "-" if limit.is_strict else "+" }} (abs({{ value }}) + abs({{ tolerance }})) * {{ (2 ** -50)|sql }})
{%- endmacro %}

{# Extends a condition: the point or box `other` is within q's limits. A box holds the least value of anyone in it. #}
{% macro and_within_limits(limits, other) -%}
{% for limit in limits %} AND {{ other }}.{{ limit.value }} <= q.{{ limit.most }}{% endfor %}
{%- endmacro %}
