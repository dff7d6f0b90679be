{#
  The k people in the reference group of the protected column `field` who are nearest to the individual `own`, by the
  distance without protected attributes. It reads every row, unless `among` lists the ids that it has found before.
#}
{% set collation = " COLLATE as_numbers" if ids_are_long else "" %}
SELECT nearest.id, row_number() OVER (ORDER BY distance, neighbour_id{{ collation }}) AS rank, neighbour_id, distance,
  {{ "CAST(NULL AS INTEGER)" if spec.outcome.is_amount else "scores.outcome" }} AS neighbour_outcome,
  scores.own_amount AS neighbour_amount
FROM (
  SELECT q.id, c.id AS neighbour_id, {{ distance(model.unprotected) }} AS distance
  FROM ({{ side_by_side("span", model.unprotected|selectattr("scaled"), r.attributes) }}) AS spans
  {# SQLite keeps the order of cross joins, so it finds q once. #}
  CROSS JOIN {{ r.codes }} AS q
  CROSS JOIN {{ r.codes }} AS c
  WHERE q.id = {{ own }}{{ and_same_stratum(model.within|map(attribute="slot"), "c", "q") }}
    AND c.group_{{ field.number }} IN (
      SELECT value FROM {{ r.groups }} WHERE attribute = {{ field.name|sql }} AND privileged AND NOT is_intersection
    ){{ and_another_person(model.person) }}
{% if among %}
    AND c.id IN ({{ among|join(", ") }})
{% endif %}
  ORDER BY distance, c.id{{ collation }}
  LIMIT {{ spec.k }}
) AS nearest
JOIN {{ r.scores }} AS scores ON scores.id = neighbour_id
WHERE {{ is_near_enough("distance", spec.max_distance) }}
