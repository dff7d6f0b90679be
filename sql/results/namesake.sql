{# Engines agree that A is a, but not that É is é. Two names that differ only so would be half one audit. #}
{% set capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ" %}
{% macro caseless(text) -%}
replace({{ d.lower(text) }}, 'ς', 'σ')
{%- endmacro %}
{% macro plain(text) -%}
translate({{ text }}, {{ capitals|sql }}, {{ capitals|lower|sql }})
{%- endmacro %}
SELECT {{ notice("name_differs_in_case", stored="min(name)", name=spec.name|sql) }}
FROM {{ audits }} WHERE {{ caseless("name") }} = {{ caseless(spec.name|sql) }}
HAVING count(*) > 0 AND count(CASE WHEN {{ plain("name") }} = {{ plain(spec.name|sql) }} THEN 1 END) = 0
