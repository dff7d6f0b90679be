{# Columns whose name and values say that several rows are one person, where the spec has no `person`. #}
{% from "advice/formulas/repeats.sql" import repeats %}
SELECT {{ d.to_text("''") }} AS finding, {{ d.to_text("''") }} AS proposal WHERE FALSE
{% for column in may_be_person %}
{% set rows %}(
    SELECT {{ d.trim(d.as_text("source." ~ model.stored_name(column.name)|name, column.kind)) }} AS who,
      {% call(field) concatenation_over(lasting, "''") %}coded.{{ field.slot }}{% endcall %} AS traits
    FROM {{ t.source }} AS source JOIN {{ t.coded }} AS coded ON coded.id = source.id
    WHERE coded.reason IS NULL
  ) AS audited{% endset %}

UNION ALL SELECT concat('Column ', {{ ("%r" % column.name)|sql }}, ' looks like ', people, ' people in ', present,
  ' rows. Each row is taken for a different person, so intervals may be too narrow, and verdicts false.'),
  {{ toml_line("person", column.name)|sql }}
FROM ({{ repeats(rows) }}) AS repeats
WHERE people >= {{ fewest_people }} AND present > people AND is_steady
{% if not headers.is_key(column.name) %}
  AND is_telling
{% endif %}
{% endfor %}
