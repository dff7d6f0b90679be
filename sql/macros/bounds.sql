{#
  Cheap estimates of the distance, used only to rule candidates out.

  A point holds each number already scaled and weighted, and its nominal codes as bits of a few
  masks. Estimates may be in single precision, so `reach` widens every limit by more than their
  worst rounding error: a true neighbour is never lost.
#}

{% macro real(value, layout) -%}
CAST({{ value }} AS {{ layout.real }})
{%- endmacro %}

{# The weight of the nominals whose bit, set in q, is not set in `other`. #}
{% macro mismatches(mask, other, layout) -%}
{% set count = real(mask.members|length ~ " - " ~ d.bit_count("q." ~ mask.name ~ " & " ~ other ~ "." ~ mask.name), layout) %}
{{ count }}{% if mask.weight != 1 %} * {{ real(mask.weight|sql, layout) }}{% endif %}
{%- endmacro %}

{# From point q to point c. A missing number counts through its bit in a mask. #}
{% macro estimate(layout) -%}
{% set terms = [] %}
{% for a in layout.numbers %}
{% set gap = "abs(q." ~ a.slot ~ " - c." ~ a.slot ~ ")" %}
{% do terms.append("coalesce(" ~ gap ~ ", 0)" if a in layout.nullable else gap) %}
{% endfor %}
{% for mask in layout.masks if not mask.shared %}
{% do terms.append(mismatches(mask, "c", layout)) %}
{% endfor %}
{% for a in layout.wide %}
{% do terms.append(real("CAST(q." ~ a.slot ~ " <> c." ~ a.slot ~ " OR q." ~ a.slot ~ " = -1 AS INTEGER)", layout)
   ~ " * " ~ real(a.weight|sql, layout)) %}
{% endfor %}
{{ terms|summed }}
{%- endmacro %}

{#
  From point q to anything in box b, at least. The gap to an interval is
  (|x - low| + |x - high| - width) / 2, which runs many times faster than greatest().
#}
{% macro lower_bound(layout) -%}
{% set ends, terms = [], [] %}
{% for a in layout.numbers %}
{% set low, high = "b.low_" ~ a.number, "b.high_" ~ a.number %}
{% set both = "abs(q." ~ a.slot ~ " - " ~ low ~ ") + abs(q." ~ a.slot ~ " - " ~ high ~ ")" %}
{% do ends.append("coalesce(" ~ both ~ ", " ~ high ~ " - " ~ low ~ ", 0)" if a in layout.nullable else "(" ~ both ~ ")") %}
{% endfor %}
{% if ends %}
{% do terms.append("(" ~ ends|summed ~ " - b.width) * " ~ real("0.5", layout)) %}
{% endif %}
{% for mask in layout.masks %}
{% do terms.append(mismatches(mask, "b", layout)) %}
{% endfor %}
{{ terms|summed }}
{%- endmacro %}

{# How far to look, given an estimate of the radius (NULL for none) and the point's own doubt. #}
{% macro reach(radius, doubt, layout) -%}
{% set limit = "coalesce(" ~ radius ~ ", 1e30)" %}
{% if spec.max_distance is not none %}
{% set limit = "least(" ~ limit ~ ", " ~ spec.max_distance|sql ~ ")" %}
{% endif %}
{{ real(limit ~ " * " ~ (1 + layout.tolerance)|sql ~ " + " ~ doubt, layout) }}
{%- endmacro %}

{#
  Groups the rows of `items` into nodes of about `size` along `position`. Each stretch of `size`
  is cut where adjacent sort keys differ most, so that a node seldom straddles two clusters.
#}
{% macro cuts(items, position, size) -%}
SELECT {{ d.divide(position, size) }} AS stretch, {{ d.value_at_max(position, "split") }} AS cut
  FROM {{ items }} GROUP BY 1
{%- endmacro %}

{% macro node(position) -%}
(cuts.stretch + CASE WHEN {{ position }} >= cuts.cut THEN 1 ELSE 0 END)
{%- endmacro %}

{% macro same_stratum(left, right) -%}
{% for field in model.within %} AND {{ left }}.{{ field.slot }} = {{ right }}.{{ field.slot }}{% endfor %}
{%- endmacro %}
