{# Categories: two values are either equal or different. #}
{% set compared_as = "nominal" %}
{% set levels = "nominal" %}

{#
  THE CODING. The level's code, from 1 for the commonest. Missing is 0, so two missing values are equal.
  A level that only one row has matches nobody, so it needs no code of its own: all such levels are -1.
#}
{% macro coding(a, code) -%}
coalesce({{ code }}, 0)
{%- endmacro %}

{% macro is_missing(a) -%}
{{ a.slot }} = 0
{%- endmacro %}

{# Categories have no scale. #}
{% macro lowest(a) -%}
CAST(NULL AS {{ d.double }})
{%- endmacro %}

{% set highest = lowest %}

{# THE COMPONENT, between the rows q and c: 1 if they differ, and otherwise 0. #}
{% macro component(a, span) -%}
CAST(CAST({{ differ(a) }} AS INTEGER) AS {{ d.double }})
{%- endmacro %}

{% macro differ(a) -%}
q.{{ a.slot }} <> c.{{ a.slot }}{% if a.may_be_unique %} OR q.{{ a.slot }} = -1{% endif %}
{%- endmacro %}

{# The rest is for the search alone. #}

{# Codes go by falling frequency, so a wide nominal's rare levels are those past its common ones. #}
{% macro is_rare(a) -%}
{{ a.slot }} > {{ a.common_levels }}
{%- endmacro %}

{# In a pool, a rare level becomes one that matches nobody. #}
{% macro pooled_code(a) -%}
CASE WHEN {{ is_rare(a) }} THEN -1 ELSE {{ a.slot }} END
{%- endmacro %}

{# The code to sort by. All rare levels sort as one, or they would scatter the attributes that are sorted after them. #}
{% macro cell(a, bits) -%}
CAST({{ pooled_code(a) if a.is_wide else a.slot }} + 1 AS BIGINT)
{%- endmacro %}

{#
  A point holds its level as one bit of a mask, which several attributes of one weight share. A box holds the bits of
  all its points. A compiled script may be run on newer rows: any levels that are new since it was compiled share the
  attribute's last bit.
#}
{% macro bit(a, member) -%}
{% set place %}{{ member.offset }} + least({{ a.slot }}, {{ member.width - 1 }}){% endset %}
CASE WHEN {{ a.slot }} < 0 THEN 0 ELSE {{ d.bit(place) }} END
{%- endmacro %}

{# Two new levels look equal in a mask, so an estimate from a point that has one can be too low by this much. #}
{% macro max_error(a, member) -%}
CASE WHEN {{ a.slot }} >= {{ member.width - 1 }} THEN {{ a.weight|sql }} ELSE 0 END
{%- endmacro %}

{#
  A wide nominal has more levels than a mask has bits. Its common levels share the bits, which can only lower a bound.
  Its rare levels have no bit: `search/rare_level_pairs.sql` finds the people who share one.
#}
{% macro wide_bit(a, member) -%}
{% set place %}{{ a.slot }} % {{ member.width }}{% endset %}
CASE WHEN {{ a.slot }} < 0 OR {{ is_rare(a) }} THEN 0 ELSE {{ d.bit(place) }} END
{%- endmacro %}

{#
  THE LOWER BOUND, from point q to anything in the box `other`: each attribute of a mask whose level no one there has.
  If `other` is a point, this is the estimated distance to it.
#}
{% macro unmatched(mask, other, real) -%}
CAST({{ mask.members|length }} - {{ d.bit_count("q.%s & %s.%s" % (mask.name, other, mask.name)) }} AS {{ real }})
{%- if mask.weight != 1 %} * CAST({{ mask.weight|sql }} AS {{ real }}){% endif %}
{%- endmacro %}

{# The estimated distance from point q to point c on a wide nominal, whose code a point carries beside its bit. #}
{% macro wide_estimate(a, real) -%}
CAST(CAST({{ differ(a) }} AS INTEGER) AS {{ real }}) * CAST({{ a.weight|sql }} AS {{ real }})
{%- endmacro %}
