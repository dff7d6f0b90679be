{# From the scorecard's terms to its estimate. #}
{% from "method/formulas/distance.sql" import rounded %}

{# A number's points: those of its knots, joined by straight lines, and level beyond the first and the last. #}
{% macro curve(number) -%}
CASE
      WHEN {{ number.slot }} IS NULL THEN {{ number.missing|sql }}
      WHEN {{ number.slot }} <= {{ number.knots[0]|sql }} THEN {{ number.points[0]|sql }}
{% for start, end, points, rise in number.lines %}
      WHEN {{ number.slot }} < {{ end|sql }}
        THEN {{ points|sql }} + ({{ number.slot }} - ({{ start|sql }})) / {{ (end - start)|sql }} * ({{ rise|sql }})
{% endfor %}
      ELSE {{ number.points[-1]|sql }}
    END
{%- endmacro %}

{# Points are the logarithm of the odds of a positive outcome, or an amount's y. Rounding hides how exp() differs. #}
{% macro estimate(points, scale) -%}
{% set chance %}1e0 / (1e0 + exp(-least(greatest({{ points }}, -40e0), 40e0))){% endset %}
{{ points if scale.is_amount else rounded(chance) }}
{%- endmacro %}

{# The variance of a yes or no, if the scorecard is right. It implies none for an amount. #}
{% macro implied_variance(model) -%}
{{ "0e0" if model.scale.is_amount else "predicted * (1 - predicted)" }}
{%- endmacro %}
