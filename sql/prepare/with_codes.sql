{# Add each row's code in each of `fields`. It is repeated for a few at a time, since hundreds of joins plan slowly. #}
SELECT source.*
{% for field in fields %}
  , level_{{ field.number }}.code AS {{ model.code_column(field) }}
{% endfor %}
FROM {{ t[rows] }} AS source
{% for field in fields %}
LEFT JOIN (SELECT written, code FROM {{ t.levels }} WHERE field = {{ field.number }}) AS level_{{ field.number }}
  ON level_{{ field.number }}.written = {{ text_of(field.stored, field.kind, field.stand_ins, "source.") }}
{% endfor %}
