{# A batch of prepared rows from a local file, as literals to insert into a warehouse. #}
SELECT
{% for column in columns %}
{% set type = "INTEGER" if column.kind == "integer" and column.name != "person" else d.type_of(column.kind) %}
  CAST({{ column.name }} AS {{ type }}) AS {{ column.name }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ rows|values }} AS uploaded ({{ columns|join(", ", attribute="name") }})
