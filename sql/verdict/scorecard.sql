{# The fitted terms of the scorecard. A level is matched by its `label`, or by its `code` if no data can change that. #}
SELECT position, field, {{ d.to_text("attribute") }} AS attribute, {{ d.to_text("term") }} AS term,
  {{ d.to_text("level") }} AS level, {{ d.to_text("label") }} AS label,
  CAST(code AS INTEGER) AS code, CAST(number AS INTEGER) AS number, CAST(knot AS {{ d.double }}) AS knot, points
FROM {{ scorecard.terms|values(numbered=true) }}
  AS terms (position, term, points, field, attribute, level, label, code, knot, number)
