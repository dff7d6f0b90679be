{# Numbers and dates, compared by their difference as a share of the attribute's span. #}
{% set compared_as = "numeric" %}
{% set levels = none %}

{# THE CODING. The number itself, clamped to any range that the spec fixes. Missing is NULL. #}
{% macro coding(a, number) -%}
{% if a.attribute.range %}
{% set low, high = lowest(a), highest(a) %}
CASE WHEN {{ number }} < {{ low }} THEN {{ low }} WHEN {{ number }} > {{ high }} THEN {{ high }} ELSE {{ number }} END
{%- else %}
{{ number }}
{%- endif %}
{%- endmacro %}

{% macro is_missing(a) -%}
{{ a.slot }} IS NULL
{%- endmacro %}

{# The ends of the scale, over the audited rows. The span is their difference. #}
{% macro lowest(a) -%}
{% if a.attribute.range %}{{ a.attribute.range[0]|sql }}{% else %}min({{ a.slot }}){% endif %}
{%- endmacro %}

{% macro highest(a) -%}
{% if a.attribute.range %}{{ a.attribute.range[1]|sql }}{% else %}max({{ a.slot }}){% endif %}
{%- endmacro %}

{# THE COMPONENT, between the rows q and c. If both are missing it is 0, and if one is, 1. #}
{% macro component(a, span) -%}
{% if a.may_be_missing %}
coalesce(abs(q.{{ a.slot }} - c.{{ a.slot }}) / {{ span }},
      CASE WHEN q.{{ a.slot }} IS NULL AND c.{{ a.slot }} IS NULL THEN 0e0 ELSE 1e0 END)
{%- else %}
abs(q.{{ a.slot }} - c.{{ a.slot }}) / {{ span }}
{%- endif %}
{%- endmacro %}

{# The rest is for the search alone. #}

{# Which of 2^bits equal parts of the scale the number is in, for sorting. Missing is one more part. #}
{% macro cell(a, bits) -%}
{% set place %}({{ a.slot }} - {{ a.low }}) / {{ a.span }} * {{ (2 ** bits - 0.5)|sql }}{% endset %}
coalesce({{ d.whole(place) }}, {{ 2 ** bits }})
{%- endmacro %}

{# A point holds the number scaled and weighted, so that a difference of two is the weighted component. #}
{% macro coordinate(a) -%}
({{ a.slot }} - {{ a.centre }}) / {{ a.span }} * {{ a.weight|sql }}
{%- endmacro %}

{# Whether the number is missing is one more category, with two bits of a mask. #}
{% macro bit(a, member) -%}
CASE WHEN {{ a.slot }} IS NULL THEN CAST({{ 2 ** member.offset }} AS BIGINT) ELSE {{ 2 ** (member.offset + 1) }} END
{%- endmacro %}

{# The estimated distance from point q to point c. A missing number adds nothing here, because its bit counts it. #}
{% macro estimate(a) -%}
{% if a.may_be_missing %}
coalesce(abs(q.{{ a.slot }} - c.{{ a.slot }}), 0)
{%- else %}
abs(q.{{ a.slot }} - c.{{ a.slot }})
{%- endif %}
{%- endmacro %}

{#
  THE LOWER BOUND, from point q to anything in box b: for each number, the distance from q to the box's interval. That
  is (|q - low| + |q - high| - (high - low)) / 2, which runs many times faster than greatest() would. A box's `width` is
  the sum of its (high - low).
#}
{% macro lower_bound(numbers, real) -%}
({% call(a) sum_over(numbers) %}{{ to_both_ends(a) }}{% endcall %} - b.width) * CAST(0.5 AS {{ real }})
{%- endmacro %}

{# Where q or the whole box is missing, this cancels against the width. #}
{% macro to_both_ends(a) -%}
{% set both %}abs(q.{{ a.slot }} - b.{{ a.low }}) + abs(q.{{ a.slot }} - b.{{ a.high }}){% endset %}
{% if a.may_be_missing %}
coalesce({{ both }}, b.{{ a.high }} - b.{{ a.low }}, 0)
{%- else %}
({{ both }})
{%- endif %}
{%- endmacro %}
