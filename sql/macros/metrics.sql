{# Scores and the five metrics. #}

{#
  Of `closer` individuals inside the radius and `tied` on it, `closer_same` and `tied_same` share
  the person's outcome. The tied share the places that are left. One division of whole numbers
  gives the nearest double, as a literal does, so 7 of 10 equals a delta of 0.7.
#}
{% macro shared_consistency() -%}
(closer_same * 1e0 * tied + places * 1e0 * tied_same) / nullif((closer + places) * 1e0 * tied, 0)
{%- endmacro %}

{% macro is_flagged(consistency, delta) -%}
({{ consistency }} < {{ delta }})
{%- endmacro %}

{% macro tally(condition, people="1") -%}
CAST(coalesce(sum(CASE WHEN {{ condition }} THEN {{ people }} ELSE 0 END), 0) AS BIGINT)
{%- endmacro %}

{# NULL where it is undefined. #}
{% macro ratio(part, whole) -%}
(CAST({{ part }} AS {{ d.double }}) / nullif({{ whole }}, 0))
{%- endmacro %}

{# A sum of shares, added as two integers of 30 bits so that the order of the rows cannot change it. #}
{% macro exact_sum(share, condition, people) -%}
{% set high = d.whole(share ~ " * 1073741824e0") %}
{% set low = d.whole("(" ~ share ~ " * 1073741824e0 - " ~ high ~ ") * 1073741824e0") %}
(({{ tally(condition, people ~ " * " ~ high) }}
    + {{ tally(condition, people ~ " * " ~ low) }} / 1073741824e0) / 1073741824e0)
{%- endmacro %}

{# Aggregates over rows that have a `consistency` and stand for `people` individuals each. #}
{% macro five_metrics(delta, penalty, people="1") -%}
{% set flagged = is_flagged("consistency", delta) %}
{% set scored = tally("consistency IS NOT NULL", people) %}
{% set kept = exact_sum("consistency", "NOT " ~ flagged, people) %}
{{ ratio(exact_sum("consistency", "consistency IS NOT NULL", people), scored) }} AS consistency,
  {{ tally(flagged, people) }} AS licc,
  {{ ratio(tally("NOT " ~ flagged, people), scored) }} AS pcs,
  {{ ratio(kept, scored) }} AS bcc,
  {{ ratio(kept ~ " + (" ~ penalty ~ ") * " ~ tally(flagged, people), scored) }} AS bcc_penalty
{%- endmacro %}

{# Unexpected refusals, and unexpected approvals. #}
{% macro flags_by_outcome(delta, people="1") -%}
{{ tally(is_flagged("consistency", delta) ~ " AND outcome = 0", people) }} AS flagged_negative,
  {{ tally(is_flagged("consistency", delta) ~ " AND outcome = 1", people) }} AS flagged_positive
{%- endmacro %}

{# Below this, a group's rates are mostly noise. #}
{% macro is_small(people) -%}
({{ people }} < 30)
{%- endmacro %}

{# Of `k` places, those that fall to the tied. #}
{% macro places(k) -%}
CASE WHEN tied > {{ k }} - closer THEN {{ k }} - closer ELSE tied END
{%- endmacro %}

{% macro depends_on_tie_break(delta) -%}
({{ is_flagged("consistency_low", delta) }} AND NOT {{ is_flagged("consistency_high", delta) }})
{%- endmacro %}

{#
  The columns that `shared_consistency` needs, for member m whose radius is shell s.
  A member who is also a candidate lies in their own first shell, and is taken out of it.
#}
{% macro counts_at_radius() -%}
s.before - CASE WHEN s.before > 0 THEN m.is_candidate ELSE 0 END AS closer,
    CASE WHEN m.outcome = 1 THEN s.positives_before ELSE s.before - s.positives_before END
      - CASE WHEN s.before > 0 THEN m.is_candidate ELSE 0 END AS closer_same,
    s.people - CASE WHEN s.before = 0 THEN m.is_candidate ELSE 0 END AS tied,
    CASE WHEN m.outcome = 1 THEN s.positives ELSE s.people - s.positives END
      - CASE WHEN s.before = 0 THEN m.is_candidate ELSE 0 END AS tied_same
{%- endmacro %}
