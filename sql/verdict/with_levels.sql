{# Add each row's level number in each of `fields`. Like `prepare/with_codes`, it is repeated for a few at a time. #}
SELECT people.*
{% for field in fields %}
  , coalesce(term_{{ field.number }}.number, {{ other_level }}) AS {{ field.level }}
{% endfor %}
FROM {{ t[rows] }} AS people
{% for field in fields %}
LEFT JOIN (SELECT code, number FROM {{ t.level_numbers }} WHERE field = {{ field.number }}) AS term_{{ field.number }}
  ON term_{{ field.number }}.code = people.{{ field.slot }}
{% endfor %}
