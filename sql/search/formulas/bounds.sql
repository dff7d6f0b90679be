{#
  Cheap approximations of the distance, which are used only to rule candidates out. Each kind of attribute has its part
  in `kinds/`. They have the type `layout.real`, which may be single precision.
#}
{% import "kinds/nominal.sql" as nominal %}
{% import "kinds/numeric.sql" as numeric %}

{# From point q to point c: the distance, but for rounding. #}
{% macro estimate(layout) -%}
{% filter summed %}
{% for a in layout.numbers %}
{{ numeric.estimate(a) }}
{% endfor %}
{% for mask in layout.masks %}
{{ nominal.unmatched(mask, "c", layout.real) }}
{% endfor %}
{% for a in layout.wide %}
{{ nominal.wide_estimate(a, layout.real) }}
{% endfor %}
{% endfilter %}
{%- endmacro %}

{# From point q to box b: no more than the distance to any point in the box. #}
{% macro lower_bound(layout) -%}
{% filter summed %}
{% if layout.numbers %}
{{ numeric.lower_bound(layout.numbers, layout.real) }}
{% endif %}
{% for mask in layout.all_masks %}
{{ nominal.unmatched(mask, "b", layout.real) }}
{% endfor %}
{% endfilter %}
{%- endmacro %}

{#
  How far to look, given an estimate that the radius cannot exceed, or NULL for none. It is widened by more than
  the worst rounding error of any estimate or bound, so that rounding can let extra candidates in but lose none.
#}
{% macro reach(radius, max_error, layout) -%}
CAST(least(coalesce({{ radius }}, 1e30), {{ layout.furthest|sql }}) * {{ layout.widening|sql }}
    + {{ max_error }} AS {{ layout.real }})
{%- endmacro %}
