{# Aggregates over rows that each have a `consistency`, and stand for as many individuals as `people` says. #}

{% macro five_metrics(delta, penalty, people, bits=none) -%}
{% set scored = tally("consistency IS NOT NULL", people) %}
{% set flagged = tally(is_flagged("consistency", delta), people) %}
{% set not_flagged = tally("NOT " ~ is_flagged("consistency", delta), people) %}
{% set sum_of_all = exact_sum("consistency", "consistency IS NOT NULL", people, bits) %}
{% set sum_of_not_flagged = exact_sum("consistency", "NOT " ~ is_flagged("consistency", delta), people, bits) %}
{{ sum_of_all }} / nullif({{ scored }}, 0) AS consistency,
  {{ flagged }} AS licc,
  {{ ratio(not_flagged, scored) }} AS pcs,
  {{ sum_of_not_flagged }} / nullif({{ scored }}, 0) AS bcc,
  ({{ sum_of_not_flagged }} + ({{ penalty }}) * {{ flagged }}) / nullif({{ scored }}, 0) AS bcc_penalty
{%- endmacro %}

{% macro flags_by_outcome(delta, people) -%}
{{ tally(is_flagged("consistency", delta) ~ " AND outcome = 0", people) }} AS flagged_negative,
  {{ tally(is_flagged("consistency", delta) ~ " AND outcome = 1", people) }} AS flagged_positive
{%- endmacro %}

{# With fewer than 30 people, a group's rates are mostly noise. #}
{% macro is_small(people) -%}
({{ people }} < 30)
{%- endmacro %}
