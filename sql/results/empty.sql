{# A relation that this audit has no rows for. It still has its columns, so that a query of it works. #}
SELECT
{% for name, kind in info.columns.items() %}
  {{ "id" if kind == "id" else d.null(kind) }} AS {{ name }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ r.individuals }} WHERE FALSE
