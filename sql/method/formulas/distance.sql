{# Gower distance. Each kind of attribute has its component, from 0 to 1, in `kinds/`. #}

{# Between the rows q and c: the sum of the weighted components. It needs the one row of `spans`. #}
{% macro distance(attributes) -%}
{% set total %}{% call(a) sum_over(attributes) %}
{% set component = kind_of(a).component(a, a.span) %}
{{ component if a.weight == 1 else "%s * (%s)" % (a.weight|sql, component) }}
{% endcall %}{% endset %}
{{ rounded(total) }}
{%- endmacro %}

{# Distances that are equal on paper can differ in their last bits. Rounded to a multiple of 2^-30, they tie. #}
{% macro rounded(distance) -%}
CAST(floor(({{ distance }}) * 1073741824e0 + 0.5e0) AS {{ d.double }}) / 1073741824e0
{%- endmacro %}

{# Whether `max_distance`, if there is one, lets someone at this distance be a neighbour. #}
{% macro is_near_enough(distance, max_distance) -%}
{% if max_distance is none %}TRUE{% else %}{{ distance }} <= {{ rounded(max_distance|sql) }}{% endif %}
{%- endmacro %}

{# Extends a join's condition: people are compared only if they are equal on the `within` columns. #}
{% macro and_same_stratum(strata, left, right) -%}
{% for column in strata %} AND {{ left }}.{{ column }} = {{ right }}.{{ column }}{% endfor %}
{%- endmacro %}

{# Extends it if the spec has `person`: q and c are different people. A row that names no one is its own person. #}
{% macro and_another_person(has_persons) -%}
{% if has_persons %} AND coalesce(c.person <> q.person, TRUE){% endif %}
{%- endmacro %}
