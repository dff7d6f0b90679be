{# Which person a row belongs to. #}
{% from "prepare/formulas/stand_ins.sql" import text_of %}
{% from "prepare/formulas/text.sql" import is_among, is_missing, key, without_zeros %}

{#
  A digest of the stored `person` column, so that it is the same whatever other rows there are, and for 17 and 17.0.
  It is NULL where the cell is missing: such a row is a person by itself.
#}
{% macro person_digest(model, table="") -%}
{% set written = text_of(model.stored_name(model.person.name), model.person.kind, none, table) %}
CASE WHEN {{ is_missing(written) }} THEN NULL
{% if model.missing_person_keys %}
      WHEN {{ is_among(key(written), model.missing_person_keys) }} THEN NULL
{% endif %}
      ELSE {{ d.hash60(without_zeros(d.trim(written))) }} END
{%- endmacro %}
