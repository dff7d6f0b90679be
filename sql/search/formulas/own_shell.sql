{#
  The counts of row m, if shell s is its radius. A row that is a candidate is in its own first shell, and no one is
  their own neighbour. So it is subtracted from the tied if s is that shell, and otherwise from the closer. That shell
  is at distance 0, unless m has a level that matches nobody, which adds the same to every distance.
#}
{% macro counts_without_self(search) -%}
{% set own = own_rows(search) %}
s.before - CASE WHEN s.before > 0 THEN {{ own }} ELSE 0 END AS closer,
    s.total_before - CASE WHEN s.before > 0 THEN {{ own }} * m.outcome ELSE 0 END AS closer_total,
    s.people - CASE WHEN s.before = 0 THEN {{ own }} ELSE 0 END AS tied,
    s.total - CASE WHEN s.before = 0 THEN {{ own }} * m.outcome ELSE 0 END AS tied_total
{%- endmacro %}

{# How many of m's own rows its shells hold. With `person`, `persons/distances_to_others.sql` has removed them all. #}
{% macro own_rows(search) -%}
{{ "0" if search.has_persons else "m.is_candidate" }}
{%- endmacro %}
