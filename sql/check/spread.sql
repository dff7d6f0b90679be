{# Scale each row's spread by the mean size of the residuals in its cell, each in multiples of its own spread. #}
{% set size = "abs(%s) / %s" % (residual("estimate", model.scale), width()) %}
{% set prior = (0 if cut.cell == "everyone" else prior_people)|float|sql %}
SELECT place, y, estimate, leverage, fewest, fewest_field, only_others, {{ cuts|join(", ", attribute="cell") }},
  greatest(
    spread * ({{ of_other_peers(size, cut) }} + {{ prior }})
      / ({{ of_other_peers("1e0", cut) }} + {{ prior }}),
    1e-6
  ) AS spread
FROM {{ t[rows] }}
