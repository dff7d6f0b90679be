{#
  How points, or boxes, in sort order are grouped into the tree's nodes. The order is divided into stretches of `size`,
  and each stretch is cut once, where two adjacent sort keys differ most. A node runs from one cut to the next, so it
  holds about `size` items and seldom straddles two clusters. Any other grouping would give the same results.
#}
{% macro cuts(items, position, split, size) -%}
SELECT {{ d.divide(position, size) }} AS stretch, {{ d.value_at_max(position, split) }} AS cut
  FROM {{ items }}
  GROUP BY 1
{%- endmacro %}

{% macro node(position) -%}
(cuts.stretch + CASE WHEN {{ position }} >= cuts.cut THEN 1 ELSE 0 END)
{%- endmacro %}

{# Whether a profile is a candidate in the leaves. One that belongs to a pool is not: the pool stands for it. #}
{% macro is_in_tree(layout) -%}
(people > 0{% if layout.has_pools %} AND (is_pool OR pool IS NULL){% endif %})
{%- endmacro %}
