{#
  What the search needs where the spec has `person`, so that one person may have many rows, in many profiles.
  A point's `candidate_person` is the person who has all its candidate rows, and its `query_person` the one who has all
  its query rows. Each is NULL where there are several.
#}

{# A person as one of the 62 bits of a mask. Two people may share a bit, which can only lengthen a reach. #}
{% macro bit_of(person) -%}
{{ d.bit("CAST(abs(" ~ person ~ ") % 62 AS INTEGER)") }}
{%- endmacro %}

{# Whether point c certainly holds a row of someone else, for every person who has a query row at point q. #}
{% macro has_other_person() -%}
(c.candidate_person_bit & q.query_person_bits) = 0
{%- endmacro %}

{# A pair's estimate, or NULL if the candidate might be the query's own person and so must not shorten its reach. #}
{% macro estimate_to_others(search) -%}
{{ "CASE WHEN has_other_person THEN estimate END" if search.has_persons else "estimate" }}
{%- endmacro %}

{# Each candidate row under its profile, and again under its pool. #}
{% macro candidate_rows(members, layout) -%}
SELECT profile, id, person, outcome FROM {{ members }} WHERE is_candidate = 1
{%- if layout.has_pools +%}
  UNION ALL SELECT pool, id, person, outcome FROM {{ members }} WHERE is_candidate = 1 AND pool IS NOT NULL
{%- endif %}
{%- endmacro %}

{#
  Enough of each profile's rows to give the first k in this order, whichever one person is left out. It keeps each
  person's first k rows, and then the first 2k of those, since leaving one person out removes at most k.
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
