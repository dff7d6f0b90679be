{# 95% intervals built on Wilson's, which stays within [0, 1] and keeps its width at 0 of n and n of n. #}

{# The columns `name`, `name`_low and `name`_high, for a rate observed over `count` people. #}
{% macro wilson(name, rate, count) -%}
{% set z2, n = (1.959963984540054 ** 2)|sql, "nullif(" ~ count ~ ", 0)" %}
{% set centre = "%s * %s + %s / 2" % (n, rate, z2) %}
{% set spread = "sqrt(%s * (%s * %s * (1 - %s) + %s / 4))" % (z2, n, rate, rate, z2) %}
{{ rate }} AS {{ name }},
    CASE WHEN {{ rate }} = 0 THEN 0e0 ELSE ({{ centre }} - {{ spread }}) / ({{ n }} + {{ z2 }}) END AS {{ name }}_low,
    CASE WHEN {{ rate }} = 1 THEN 1e0 ELSE ({{ centre }} + {{ spread }}) / ({{ n }} + {{ z2 }}) END AS {{ name }}_high
{%- endmacro %}

{# Newcombe's interval for a - b, where each has the three columns of `wilson`. #}
{% macro difference_low(a, b) -%}
{{ a }} - {{ b }} - sqrt(power({{ a }} - {{ a }}_low, 2) + power({{ b }}_high - {{ b }}, 2))
{%- endmacro %}

{% macro difference_high(a, b) -%}
-({{ difference_low(b, a) }})
{%- endmacro %}

{# The same construction for a / b: the ratio r at which the interval for a - r * b starts at 0. #}
{% macro ratio_low(a, b) -%}
{% set a_term, b_term = "%s_low * (2 * %s - %s_low)" % (a, a, a), "%s_high * (2 * %s - %s_high)" % (b, b, b) %}
CASE WHEN {{ a }} = 0 THEN 0e0
    ELSE {{ a_term }} / nullif({{ a }} * {{ b }} + sqrt(abs(power({{ a }} * {{ b }}, 2) - {{ a_term }} * {{ b_term }})), 0) END
{%- endmacro %}
