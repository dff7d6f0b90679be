{#
  The new rows and their peers, each with the scorecard's points. The peers are the reference group's people, or about
  one in `stride` of them, with one row each. Only peers have a y, so no new row can affect another.
#}
{% set scale, digest = model.scale, d.hash60(d.to_text("id")) %}
{% set slots %}{% for own in additive.curves + additive.categories %}, {{ own.field.slot }}{% endfor %}{% endset %}
WITH sampled AS (
  SELECT id{{ slots }},
    {{ "row_number() OVER (PARTITION BY coalesce(person, %s) ORDER BY %s)" % (digest, digest) if model.person else 1 }}
      AS turn
  FROM {{ t.reference_rows }}
{% if stride > 1 %}
  WHERE coalesce(person, {{ digest }}) % {{ stride }} = 0
{% endif %}
),

everyone AS (
  SELECT CAST(NULL AS BIGINT) AS place{{ slots }},
    CAST({{ y_of("own_amount", scale) if scale.is_amount else "outcome" }} AS {{ d.double }}) AS y
  FROM sampled
  JOIN (SELECT id, outcome, own_amount FROM {{ r.scores }}) AS scores ON scores.id = sampled.id
  WHERE turn = 1
  UNION ALL SELECT place{{ slots }}, NULL FROM {{ t.new_people }}
  WHERE TRUE
{% for field in model.required if field in model.unprotected + model.scorecard_categories %}
    AND NOT {{ kind_of(field).is_missing(field) }}
{% endfor %}
),

numbered AS (
  SELECT *
{% for field, points in additive.categories %}
    , CAST(CASE WHEN {{ field.slot }} BETWEEN 0 AND {{ points|length - 2 }} THEN {{ field.slot }} + 2 ELSE 1 END
      AS INTEGER) AS {{ field.level }}
{% endfor %}
  FROM everyone
)

SELECT place, y{{ slots }}, {{ additive_points(additive) }} AS points FROM numbered
