{# The levels, each beside its column's name. `named_place` is a level's place among the values that the spec names. #}
SELECT levels.field, written, folded, people, place AS named_place, under, listed_key, group_name, code,
  name, role, coding, labels
FROM {{ t.levels }} AS levels
JOIN (VALUES
{% for field in model.fields %}
  ({{ field.number }}, {{ field.name|sql }}, {{ field.role|sql }}, {{ (field.coding or "")|sql }},
    {{ field.labels|map("pprint")|join(", ")|truncate(200)|sql }}){{ "," if not loop.last }}
{% endfor %}
) AS fields (field, name, role, coding, labels) ON fields.field = levels.field
