{# The five metrics over everyone who has a score. The site runs this again to try another delta or penalty. #}
{% set delta, penalty = spec.delta|sql, spec.penalty|sql %}
WITH scores AS (
  SELECT outcome, consistency, individuals AS people,
    {{ is_flagged("consistency", delta) }} AS flagged,
    {{ depends_on_tie_break(delta) }} AS in_doubt
  FROM {{ r.distribution }}
)

SELECT {{ tally("consistency IS NOT NULL", "people") }} AS individuals,
  {{ spec.k }} AS k, {{ delta }} AS delta, {{ penalty }} AS penalty,
  {{ five_metrics(delta, penalty, "people") }},
  {{ tally("outcome = 1", "people") }} AS positives,
  {{ flags_by_outcome(delta, "people") }},
  {{ tally("in_doubt", "people") }} AS tie_dependent,
  {{ tally("consistency IS NULL", "people") }} AS unscored,
  (SELECT count(*) FROM {{ r.excluded }}) AS excluded,
  {{ tally("in_doubt AND flagged", "people") }} AS tie_dependent_flagged
FROM scores
