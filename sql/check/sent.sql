{# Some prepared rows of a local file, written out for a warehouse. #}
SELECT
{% for column in columns %}
{% set type = "INTEGER" if column.kind == "integer" else d.type_of(column.kind) %}
  CAST({{ column.name }} AS {{ type }}) AS {{ column.name }}{{ "," if not loop.last }}
{% endfor %}
FROM (VALUES
{% for row in rows %}
  ({{ row|map("sql")|join(", ") }}){{ "," if not loop.last }}
{% endfor %}
) AS sent ({{ columns|map(attribute="name")|join(", ") }})
