{# The five metrics over everyone who has a score. #}
{% from "macros/metrics.sql" import depends_on_tie_break, five_metrics, flags_by_outcome, tally with context %}
{% set size = "counted.individuals" %}
SELECT {{ tally("consistency IS NOT NULL", size) }} AS individuals,
  {{ spec.k }} AS k, {{ spec.delta|sql }} AS delta, {{ spec.penalty|sql }} AS penalty,
  {{ five_metrics(spec.delta|sql, spec.penalty|sql, size) }},
  {{ tally("outcome = 1", size) }} AS positives,
  {{ flags_by_outcome(spec.delta|sql, size) }},
  {{ tally(depends_on_tie_break(spec.delta|sql), size) }} AS tie_dependent,
  {{ tally("consistency IS NULL", size) }} AS unscored,
  (SELECT count(*) FROM {{ r.excluded }}) AS excluded
FROM {{ r.distribution }} AS counted
