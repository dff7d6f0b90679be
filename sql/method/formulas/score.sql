{# One person's score, and their flag. An outcome is 1 if it is positive and 0 if not, or an amount in whole steps. #}

{# How many of the `k` places go to the `tied`: all that the `closer` leave, unless the tied are too few. #}
{% macro places(k) -%}
CASE WHEN tied > {{ k }} - closer THEN {{ k }} - closer ELSE tied END
{%- endmacro %}

{#
  The neighbours' mean outcome is `total / weight`. When the tied share the places, that is
    (closer_total + places × tied_total / tied) / (closer + places),
  written here with top and bottom multiplied by `tied`, so that both are whole numbers.
#}
{% macro shared_total_and_weight() -%}
closer_total * CAST(tied AS BIGINT) + tied_total * CAST(places AS BIGINT) AS total,
  (closer + places) * CAST(tied AS BIGINT) AS weight
{%- endmacro %}

{#
  1 - |outcome - the neighbours' mean outcome| / `scale.unit`, and at least 0. The unit is twice the tolerance. For a
  yes or no it is 1, which makes this the share of the neighbours with the same outcome.
  It is a single division of whole numbers, so 7 of 10 is exactly the 0.7 that a spec would write.
#}
{% macro consistency(scale) -%}
{% set whole %}(CAST(weight AS {{ d.double }}) * {{ scale.unit|sql }}){% endset %}
{% set share %}greatest({{ whole }} - abs({{ excess() }}), 0) / nullif({{ whole }}, 0){% endset %}
{{ snapped(share, 4 / scale.unit) if scale.is_relative else share }}
{%- endmacro %}

{# The outcome less the neighbours' mean, times `weight`. #}
{% macro excess() -%}
CAST(outcome * weight - total AS {{ d.double }})
{%- endmacro %}

{#
  A logarithm is rounded to a step, so 110 beside 100 might fall on either side of 10%. A score that is within
  that rounding of a whole thousandth is set to it.
#}
{% macro snapped(share, rounding) -%}
{% set thousandths %}{{ d.nearest_whole("(" ~ share ~ ") * 1000") }} / 1000{% endset %}
CASE WHEN abs({{ share }} - {{ thousandths }}) <= {{ rounding|sql }} THEN {{ thousandths }}
    ELSE {{ share }} END
{%- endmacro %}

{# y less the neighbours' mean y. A difference of one step or less is only rounding, and counts as 0. #}
{% macro difference_in_y(scale) -%}
CASE WHEN weight > 0 AND abs({{ excess() }}) <= weight THEN 0e0
    ELSE {{ excess() }} / nullif(weight, 0) / {{ scale.steps|sql }} END
{%- endmacro %}

{% macro is_flagged(consistency, delta) -%}
({{ consistency }} < {{ delta }})
{%- endmacro %}

{% macro depends_on_tie_break(delta) -%}
({{ is_flagged("consistency_low", delta) }} AND NOT {{ is_flagged("consistency_high", delta) }})
{%- endmacro %}

{#
  Whether the scorecard expected the other outcome. For an amount: one that is more than the tolerance away,
  on the same side as the neighbours' mean.
#}
{% macro is_unexpected(model) -%}
{% set scale = model.scale %}
{% if scale.is_amount %}
((2 * outcome - 1) * {{ scale.sign }} * ({{ y_of("own_amount", scale) }} - {{ y_of("expected", scale) }})
    > {{ scale.tolerance|sql }})
{%- else %}
(abs(outcome - expected) > 0.5e0)
{%- endif %}
{%- endmacro %}
