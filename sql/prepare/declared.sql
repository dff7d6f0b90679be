{# The values that the spec names, with their places in its lists. They are folded just as the data's are. #}
SELECT field, {{ d.by_code_point(label("folded")) }} AS label, min(place) AS place
FROM (
  SELECT field, place, {{ folded("written") }} AS folded
  FROM {{ (model.declared or [(0, 0, "")])|values }} AS named (field, place, written)
) AS folded_names
GROUP BY 1, 2
