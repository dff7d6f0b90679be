{#
  Each row's estimate starts as its points. From here until `expected`, an amount is counted in units from the centre,
  so that sums are exact. `noise` is the variance of the peers' residuals. `fewest` will count the peers in the row's
  smallest level, and `leverage` be the variance of its least certain correction, as a share of a person's own.
  `only_others` will be a field in which the row's level is held by no peer, but by people of other groups.
#}
{% from "kinds/binned.sql" import band %}
WITH scaled AS (
  SELECT place,
{% for cut in cuts if cut.field %}
    coalesce({{ band(cut.field.slot, cut.edges) if cut.edges else cut.field.slot }}, 0) AS {{ cut.cell }},
{% endfor %}
    (y - ({{ centre|sql }})) / {{ unit|sql }} AS y, (points - ({{ centre|sql }})) / {{ unit|sql }} AS points
  FROM {{ t.peers }}
)

SELECT *, 0 AS everyone, floor(points * {{ 4 if model.scale.is_amount else 1 }}) AS points_band,
  points AS estimate, 1e0 AS spread, 0e0 AS leverage, CAST({{ peers }} AS BIGINT) AS fewest, 0 AS fewest_field,
  0 AS only_others,
{% if model.scale.is_amount %}
  sum({{ rounded("power(%s, 2)" % residual("points", model.scale)) }}) OVER () / {{ peers }} AS noise
{% else %}
  1e0 AS noise
{% endif %}
FROM scaled
