{# Engines agree that A is a, but not that É is é. Two names that differ only so would be half one audit. #}
{% set capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ" %}
{% macro caseless(text) -%}
replace({{ d.lower(text) }}, 'ς', 'σ')
{%- endmacro %}
{% macro plain(text) -%}
translate({{ text }}, {{ capitals|sql }}, {{ capitals|lower|sql }})
{%- endmacro %}
SELECT concat('The database has an audit named ', min(name), ', which differs from ', {{ spec.name|sql }},
  ' only in case. Spell it the same way to replace it, or choose another name.') AS message
FROM {{ audits }} WHERE {{ caseless("name") }} = {{ caseless(spec.name|sql) }}
HAVING count(*) > 0 AND count(CASE WHEN {{ plain("name") }} = {{ plain(spec.name|sql) }} THEN 1 END) = 0
