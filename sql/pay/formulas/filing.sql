{# The formulas of the statutory figures. docs/pay-reports.md cites the law for each. #}

{# A worker's pay for a year at full time, as pay an hour. #}
{% macro per_hour(annual) -%}
{{ annual }} / nullif(full_time_hours, 0)
{%- endmacro %}

{# Positive where women get less. NULL where a side has no figure, or the men's is 0. #}
{% macro pay_gap(women, men) -%}
{{ ratio(men ~ " - " ~ women, men) }}
{%- endmacro %}

{# Whether a gap is 5% or more, either way. The allowance keeps exactly 5% in, however its doubles were rounded. #}
{% macro reaches_five_percent(gap) -%}
coalesce(abs({{ gap }}) >= 0.05e0 - 1e-9, FALSE)
{%- endmacro %}

{#
  With everyone in order of amount, those on one amount fill the places from `below` to `up_to`. They may straddle the
  ends of a band, and this is the share of each of them that lies inside it.
#}
{% macro share_in_band(below, up_to, band_start, band_end) -%}
coalesce(greatest(least({{ up_to }}, {{ band_end }}) - greatest({{ below }}, {{ band_start }}), 0)
      / nullif({{ up_to }} - {{ below }}, 0), 0)
{%- endmacro %}

{# How many whole people the lowest `bands` quartile bands hold. #}
{% macro quartile_end(bands, people) -%}
CAST(ceil(({{ bands }}) * {{ people }} / 4e0) AS {{ d.double }})
{%- endmacro %}

{#
  A gap of `named_gaps` as an amount: how much more its group gets than it would in the reference group.
  `own_mean` is that group's arithmetic mean.
#}
{% macro gap_as_amount(gap, own_mean, reference_mean, scale) -%}
{% if scale.is_relative %}{{ own_mean }} * {{ gap }} / nullif(1 + {{ gap }}, 0)
{%- else %}{{ gap }} / (1e0{{ as_share(reference_mean, scale) }}){% endif %}
{%- endmacro %}
