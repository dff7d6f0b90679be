{# A relation that this audit has no rows for. It still has its columns, so that a query of it works. #}
SELECT
{% for name, (kind, _) in table.columns.items() %}
  {{ "id" if kind == "id" else d.null(kind) }} AS {{ name|name }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ r.individuals }} WHERE FALSE
