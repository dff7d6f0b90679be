{#
  Add to each estimate what the peers in its cell get beyond theirs: a straight line through their residuals, against
  their points. Its height corrects a team's pay, and its slope the team's ladder. For a yes or no, this is one step of
  Newton's method in log-odds.
#}
{% set scale = model.scale %}
{% set chance = prediction("estimate", scale) %}
{% set terms = {
  "people": "1e0", "weight": "own_weight", "x": "own_weight * points", "xx": "own_weight * points * points",
  "r": "own_residual", "xr": "own_residual * points"
} %}
{% set shrinkage = (prior_people if cut.is_shrunk else 0) if scale.is_amount else prior_people / 4 %}
WITH summed AS (
  SELECT *
{% for name, term in terms.items() %}
    , {{ of_other_peers(term, cut) }} AS {{ name }}
{% endfor %}
  FROM (
    SELECT *, {{ residual("estimate", scale) }} AS own_residual,
      {{ "1e0" if scale.is_amount else "%s * (1e0 - %s)" % (chance, chance) }} AS own_weight
    FROM {{ t[rows] }}
  ) AS with_residuals
),

centred AS (
  SELECT *, coalesce(points - x / nullif(weight, 0), 0e0) AS from_mean,
    coalesce(xr - r * x / nullif(weight, 0), 0e0) AS products,
    greatest(coalesce(xx - x * x / nullif(weight, 0), 0e0), 0e0) + (noise + 1e-6) / {{ (prior_slope ** 2)|sql }}
      AS squares
  FROM summed
)

SELECT place, y, points, noise, spread, {{ cuts|join(", ", attribute="cell") }},
{% if cut.is_shrunk or not cut.field %}
  leverage, fewest, fewest_field, only_others,
{% else %}
  greatest(leverage, 1e0 / greatest(people, 1e0) + from_mean * from_mean / squares) AS leverage,
  least(fewest, CAST(people AS BIGINT)) AS fewest,
  CASE WHEN people < fewest THEN {{ cut.field.number }} ELSE fewest_field END AS fewest_field,
  CASE WHEN people = 0 AND {{ cut.cell }} > 0 THEN {{ cut.field.number }} ELSE only_others END AS only_others,
{% endif %}
  estimate + coalesce(r / nullif(weight + {{ shrinkage|sql }}, 0), 0e0) + from_mean * products / squares AS estimate
FROM centred
