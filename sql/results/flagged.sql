{# The flagged individuals' scores beside their source columns. #}
SELECT scores.{{ table.columns|join(", scores.") }}
{% for stored, shown in model.names_beside_scores.items() %}
  , individuals.{{ stored|name }} AS {{ shown|name }}
{% endfor %}
{% for column, shown in model.later_score_names.items() %}
  , scores.{{ column }} AS {{ shown }}
{% endfor %}
FROM {{ r.scores }} AS scores
JOIN {{ r.individuals }} AS individuals ON individuals.id = scores.id
WHERE scores.flagged
