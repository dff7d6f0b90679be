{#
  What the search needs where the spec has `person`, so that one person may have many rows, in many profiles.
  A point's `owner` is the person who has all its candidate rows, and its `asker` the one who has all its query rows.
  Where there are several, that is NULL. Without `person`, the macros for points add nothing.
#}

{# One of the 62 bits of a mask. People who share a bit can only lengthen a reach. #}
{% macro bit_of(person) -%}
{{ d.bit("CAST(abs(" ~ person ~ ") % 62 AS INTEGER)") }}
{%- endmacro %}

{# More conditions for a join of the points q and c: c is of no use if it holds only the asker's own rows. #}
{% macro and_not_own(search) -%}
{% if search.has_persons %} AND coalesce(c.owner <> q.asker, TRUE){% endif %}
{%- endmacro %}

{# Whether such a point c is sure to hold someone else's row, for each of the people who ask at q. #}
{% macro is_sure() -%}
(c.owner_bit & q.asker_bits) = 0
{%- endmacro %}

{% macro with_is_sure(search) -%}
{% if search.has_persons %}, {{ is_sure() }} AS is_sure{% endif %}
{%- endmacro %}

{# The estimate of a pair that may count towards a reach, and otherwise NULL. #}
{% macro sure_estimate(search) -%}
{{ "CASE WHEN is_sure THEN estimate END" if search.has_persons else "estimate" }}
{%- endmacro %}

{# Each candidate row under its profile, and again under its pool. #}
{% macro candidate_rows(members, layout) -%}
SELECT profile, id, person, outcome FROM {{ members }} WHERE is_candidate = 1
{%- if layout.has_pools +%}
  UNION ALL SELECT pool, id, person, outcome FROM {{ members }} WHERE is_candidate = 1 AND pool IS NOT NULL
{%- endif %}
{%- endmacro %}

{#
  Enough of each profile's rows to give the first k in this order, whichever one person is left out. No one needs
  more than their own first k. Of those rows, the first 2k are enough, since the one left out has at most k of them.
#}
{% macro first_for_anyone(rows, order, k) -%}
SELECT * FROM (
    SELECT *, row_number() OVER (PARTITION BY profile ORDER BY {{ order }}) AS place
    FROM (
      SELECT *, row_number() OVER (PARTITION BY profile, person ORDER BY {{ order }}) AS own_place FROM {{ rows }}
    ) AS by_person
    WHERE own_place <= {{ k }}
  ) AS by_profile
  WHERE place <= {{ 2 * k }}
{%- endmacro %}
