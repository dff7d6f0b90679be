{# The rows with their points for some more categories, a few joins at a time as in `prepare/lookup.sql`. #}
SELECT people.*
{% for field in fields %}
  , coalesce(term_{{ field.number }}.points, 0) AS points_{{ field.number }}
{% endfor %}
FROM {{ t[rows] }} AS people
{% for field in fields %}
LEFT JOIN (SELECT code, points FROM {{ t.level_points }} WHERE field = {{ field.number }}) AS term_{{ field.number }}
  ON term_{{ field.number }}.code = people.{{ field.slot }}
{% endfor %}
