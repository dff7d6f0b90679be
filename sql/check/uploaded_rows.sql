{# A batch of prepared rows from a local file, as literals to insert into a warehouse. #}
SELECT
{% for column in columns %}
{% set type = "INTEGER" if column.kind == "integer" and column.name != "person" else d.type_of(column.kind) %}
  CAST({{ column.name }} AS {{ type }}) AS {{ column.name }}{{ "," if not loop.last }}
{% endfor %}
FROM (VALUES
{# A person's digest has more digits than a double holds. #}
{% for row in rows %}
  ({% for value in row %}{{ value if value is integer else value|sql }}{{ ", " if not loop.last }}{% endfor %})
  {{- "," if not loop.last }}
{% endfor %}
) AS uploaded ({{ columns|map(attribute="name")|join(", ") }})
