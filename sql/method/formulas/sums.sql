{# Counts, ratios and sums that come out the same on every engine, in any order of the rows. #}

{# How many meet a condition, where a row stands for `people` of them. #}
{% macro tally(condition, people="1") -%}
CAST(coalesce(sum(CASE WHEN {{ condition }} THEN {{ people }} ELSE 0 END), 0) AS BIGINT)
{%- endmacro %}

{# NULL where the whole is 0. #}
{% macro ratio(part, whole) -%}
(CAST({{ part }} AS {{ d.double }}) / nullif({{ whole }}, 0))
{%- endmacro %}

{# (a / a_whole) / (b / b_whole) in one division, so that 60 of 100 against 75 of 100 is exactly 0.8. #}
{% macro ratio_of_shares(a, a_whole, b, b_whole) -%}
{{ ratio("1e0 * (%s) * %s" % (a, b_whole), "1e0 * (%s) * %s" % (b, a_whole)) }}
{%- endmacro %}

{#
  A sum of doubles depends on their order. So a share, from 0 to 1, is cut into its first 30 bits and its next 30,
  and those are added as integers.
#}
{% macro high_bits(share) -%}
{{ d.whole(share ~ " * 1073741824e0") }}
{%- endmacro %}

{% macro low_bits(share) -%}
{{ d.whole("(" ~ share ~ " * 1073741824e0 - " ~ high_bits(share) ~ ") * 1073741824e0") }}
{%- endmacro %}

{# The sum of `share` × `people` over the rows that meet a condition. `bits` names the products, if rows hold them. #}
{% macro exact_sum(share, condition, people, bits=none) -%}
{% set high, low = bits or (people ~ " * " ~ high_bits(share), people ~ " * " ~ low_bits(share)) %}
(({{ tally(condition, high) }}
    + {{ tally(condition, low) }} / 1073741824e0) / 1073741824e0)
{%- endmacro %}

{#
  The sum of any doubles, the same in any order. Each is cut into a multiple of 2^-20 and a multiple of 2^-50,
  and each kind adds up without rounding. `over` makes it a window's sum.
#}
{% macro stable_sum(value, over="") -%}
{% set scaled %}({{ value }}) * 1048576e0{% endset %}
{% set rest %}({{ scaled }} - {{ d.nearest_whole(scaled) }}) * 1073741824e0{% endset %}
((sum({{ d.nearest_whole(scaled) }}){{ over }}
    + CAST(sum({{ d.whole(rest) }}){{ over }} AS {{ d.double }}) / 1073741824e0) / 1048576e0)
{%- endmacro %}
