{# How uncertain a gap is. r is a residual, and K the total weight with which someone is used as a match. #}

{#
  (Σ members (r - mean r)² + Σ matches K² r²) / members². Fitting shrinks residuals, which `overfit` undoes.
  A few people can happen to have small residuals. So for a yes or no, each sum is at least what the scorecard implies,
  and one more surprise is allowed on each side. For an amount, the members are taken to vary at least as much as their
  matches do, and the last term keeps a pay scale that has no residuals from making rounding significant.
#}
{% macro sampling_variance(model, scorecard) -%}
{% set per_member %}{{ scorecard.overfit|sql }} / nullif(1e0 * compared * compared, 0){% endset %}
{% if model.scale.is_amount %}
(greatest(deviations, k_squares) + k2_squares) * {{ per_member }} + 1e-8
{%- else %}
(greatest(deviations, implied) + greatest(k2_squares, k2_implied)) * {{ per_member }}
    + 1 / nullif(1e0 * compared * compared, 0) + 1 / (effective_matches * effective_matches)
{%- endif %}
{%- endmacro %}

{# For the scorecard's own error, which matters as far as the matches still differ from the group. #}
{% macro allowance(scorecard) -%}
power(0.05e0 * {{ scorecard.outcome_deviation|sql }} * unmatched_share, 2)
    + power(0.1e0 * {{ scorecard.residual_deviation|sql }} * greatest(imbalance - 0.2e0, 0), 2)
{%- endmacro %}

{#
  More rows shrink the sampling error, but not the part of the scorecard's correction that is wrong. So the error is
  never less than a share of that correction. The last factor widens it for few people, as Student's t would.
#}
{% macro standard_error(model) -%}
greatest(sqrt(sampling + allowance), {{ (0.045 if model.scale.is_amount else 0.08)|sql }} * abs(uncorrected_gap - gap))
    * (1 + 1.3e0 / greatest(least(compared, effective_matches) - 1, 1))
{%- endmacro %}

{# The chance of a normal value at least `z` from 0, to within 2e-7 (Abramowitz and Stegun, formula 26.2.17). #}
{% macro two_sided_p(z) -%}
{% set u %}(1 / (1 + 0.2316419e0 * {{ z }})){% endset %}
least(1e0, 2 * exp(-least({{ z }} * {{ z }}, 1200e0) / 2) / sqrt(2 * pi()) * (
      0.319381530e0 * {{ u }} - 0.356563782e0 * power({{ u }}, 2) + 1.781477937e0 * power({{ u }}, 3)
      - 1.821255978e0 * power({{ u }}, 4) + 1.330274429e0 * power({{ u }}, 5)))
{%- endmacro %}
