{# The five metrics over everyone who has a score. #}
{% from "macros/metrics.sql" import five_metrics, tally with context %}
SELECT count(consistency) AS individuals, {{ spec.k }} AS k, {{ spec.delta|sql }} AS delta, {{ spec.penalty|sql }} AS penalty,
  {{ five_metrics(spec.delta|sql, spec.penalty|sql) }},
  {{ tally("outcome = 1") }} AS positives,
  {{ tally("flagged AND outcome = 0") }} AS flagged_negative,
  {{ tally("flagged AND outcome = 1") }} AS flagged_positive,
  {{ tally("tie_dependent") }} AS tie_dependent,
  count(*) - count(consistency) AS unscored,
  (SELECT count(*) FROM {{ r.excluded }}) AS excluded
FROM {{ r.scores }}
