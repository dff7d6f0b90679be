{# The source as an audit stored it, excluded rows included, so that another spec can be tried on the same rows. #}
SELECT {% for column in model.columns %}{{ model.stored_name(column.name)|name }} AS {{ column.name|name }}{{ ", " if not loop.last }}{% endfor %}

FROM (
  SELECT * FROM {{ r.individuals }}
  UNION ALL
  SELECT id{% for shown in model.names_beside(["id", "reason"]).values() %}, {{ shown|name }}{% endfor %} FROM {{ r.excluded }}
) AS source
{{ d.stored_order("source.id") }}
