{# Columns whose name and values say that several rows are one person, where the spec has no `person`. #}
{% call(column) union_over(may_be_person) %}
{% set rows %}(
    SELECT {{ d.trim(d.as_text("source." ~ model.stored_name(column.name)|name, column.kind)) }} AS who,
      {% call(field) concatenation_over(lasting, "''") %}coded.{{ field.slot }}{% endcall %} AS traits
    FROM {{ t.source }} AS source JOIN {{ t.coded }} AS coded ON coded.id = source.id
    WHERE coded.reason IS NULL
  ) AS audited{% endset %}
-- Such a column may have no part in the spec, and so no field.
SELECT 0 AS field, {{ notice("repeated_people", "people", "present", column=column.name|sql,
  line=toml_line("person", column.name)|sql) }}
FROM ({{ repeats(rows) }}) AS repeats
WHERE people >= {{ fewest_people }} AND present > people AND is_steady
{% if not headers.is_key(column.name) %}
  AND is_telling
{% endif %}
{% endcall %}
