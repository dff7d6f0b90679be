{#
  The counts of member m, if shell s is their radius. A member who is a candidate is in their own first shell,
  and no one is their own neighbour. So they are taken from the tied if s is that shell, and otherwise from the closer.
  That shell is at distance 0, unless m has a level that matches nobody, which adds the same to every distance.
#}
{% macro counts_without_self() -%}
s.before - CASE WHEN s.before > 0 THEN m.is_candidate ELSE 0 END AS closer,
    s.total_before - CASE WHEN s.before > 0 THEN m.is_candidate * m.outcome ELSE 0 END AS closer_total,
    s.people - CASE WHEN s.before = 0 THEN m.is_candidate ELSE 0 END AS tied,
    s.total - CASE WHEN s.before = 0 THEN m.is_candidate * m.outcome ELSE 0 END AS tied_total
{%- endmacro %}
