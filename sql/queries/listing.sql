{#
  What the site's lists filter and order by, in one narrow row for each person.
  `band` is 0 for a supported flag, 1 for any other flag and 2 for the rest. The unscored get a `score` of 2.
  Many share a score, so `tie_break` puts an amount's largest difference first, or the most unexpected yes or no.
#}
SELECT CASE WHEN supported THEN 0 WHEN flagged THEN 1 ELSE 2 END AS band, coalesce(consistency, 2) AS score,
  coalesce(-abs({{ "scores.difference" if model.scale.is_amount else "outcome - expected" }}), 0) AS tie_break,
  scores.id, outcome,
{% for field in model.protected + model.by %}
  group_{{ field.number }},
{% endfor %}
{% for field in model.protected %}
  matches_{{ field.number }}.id IS NOT NULL AS compared_{{ field.number }},
{% endfor %}
  truth, {{ is_unexpected(model) }} AS unexpected
FROM {{ r.scores }} AS scores
JOIN {{ r.codes }} AS codes ON codes.id = scores.id
{% for field in model.protected %}
{% set matches = "matches_" ~ field.number %}
LEFT JOIN {{ r.matches }} AS {{ matches }}
  ON {{ matches }}.id = scores.id AND {{ matches }}.attribute = {{ field.name|sql }}
{% endfor %}
