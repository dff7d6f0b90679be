{# The five metrics over everyone who has a score. #}
{% from "macros/metrics.sql" import depends_on_tie_break, five_metrics, flags_by_outcome, tally with context %}
SELECT {{ tally("consistency IS NOT NULL", "people") }} AS individuals,
  {{ spec.k }} AS k, {{ spec.delta|sql }} AS delta, {{ spec.penalty|sql }} AS penalty,
  {{ five_metrics(spec.delta|sql, spec.penalty|sql, "people") }},
  {{ tally("outcome = 1", "people") }} AS positives,
  {{ flags_by_outcome(spec.delta|sql, "people") }},
  {{ tally(depends_on_tie_break(spec.delta|sql), "people") }} AS tie_dependent,
  {{ tally("consistency IS NULL", "people") }} AS unscored,
  (SELECT count(*) FROM {{ r.excluded }}) AS excluded
FROM {{ r.distribution }}
