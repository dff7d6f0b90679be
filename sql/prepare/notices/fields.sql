{# Each use of a column, with the column's name. #}
SELECT * FROM (VALUES
{% for field in model.fields %}
  ({{ field.number }}, {{ field.name|sql }}, {{ field.role|sql }}, {{ (field.coding or "")|sql }},
    {{ field.labels|map("pprint")|join(", ")|truncate(200)|sql }}){{ "," if not loop.last }}
{% endfor %}
) AS named (field, name, role, coding, labels)
