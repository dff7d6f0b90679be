{# How messages name each use of a column. #}
SELECT * FROM (VALUES
{% for field in model.fields %}
  ({{ field.number }}, {{ field.title|sql }}, {{ field.role|sql }}, {{ (field.coding or "")|sql }},
    {{ field.labels|map("pprint")|join(", ")|truncate(200)|sql }}){{ "," if not loop.last }}
{% endfor %}
) AS named (field, title, role, coding, labels)
