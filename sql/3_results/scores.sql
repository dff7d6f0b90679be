{# Each individual's score and flag. #}
{% from "macros/metrics.sql" import depends_on_tie_break, is_flagged with context %}
SELECT id, outcome, consistency, consistency_low, consistency_high,
  coalesce({{ is_flagged("consistency", spec.delta|sql) }}, FALSE) AS flagged,
  radius, tied, tied_same, closer, closer_same, neighbour_count,
  coalesce({{ depends_on_tie_break(spec.delta|sql) }}, FALSE) AS tie_dependent
FROM {{ t.scores }}
{{ d.stored_order("id") }}
