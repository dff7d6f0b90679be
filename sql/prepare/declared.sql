{# The values that the spec names, with their places in its lists. They are folded just as the data's are. #}
{% from "prepare/formulas/text.sql" import folded, label %}
SELECT field, {{ d.by_code_point(label("folded")) }} AS label, min(place) AS place
FROM (
  SELECT field, place, {{ folded("written") }} AS folded
  FROM (VALUES
{% for field, place, written in model.declared or [(0, 0, "")] %}
    ({{ field }}, {{ place }}, {{ written|sql }}){{ "," if not loop.last }}
{% endfor %}
  ) AS named (field, place, written)
) AS folded_names
GROUP BY 1, 2
