{#
  Those whose amount is worse than their neighbours' by more than the tolerance, whatever the audit's delta.
  With `total` they are counted. Otherwise they are listed with their source columns, the furthest behind first.
#}
{% if total %}
SELECT count(*) AS people, sum(scores.shortfall) AS shortfall
FROM {{ r.scores }} AS scores
{% else %}
SELECT scores.id
{% for column, shown in figures.items() %}
  , scores.{{ column }} AS {{ shown }}
{% endfor %}
{% for stored in model.stored %}
  , individuals.{{ stored|name }}
{% endfor %}
FROM {{ r.scores }} AS scores
JOIN {{ r.individuals }} AS individuals ON individuals.id = scores.id
{% endif %}
WHERE scores.outcome = 0 AND {{ is_flagged("scores.consistency", 0.5|sql) }}
{% if not total %}
ORDER BY abs(scores.difference) DESC, scores.id
{% endif %}
