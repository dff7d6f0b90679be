{# The five metrics for each protected group, and for each intersection of two. #}
{% from "macros/metrics.sql" import five_metrics, flags_by_outcome, is_small, ratio, tally with context %}
WITH named AS (
  SELECT tallies.*{% for field in model.protected %}, group_{{ field.number }}.value AS value_{{ field.number }}, group_{{ field.number }}.privileged AS privileged_{{ field.number }}{% endfor %}

  FROM {{ t.tallies }} AS tallies
{% for field in model.protected %}
  JOIN (SELECT * FROM {{ t.group_names }} WHERE field = {{ field.number }}) AS group_{{ field.number }} ON group_{{ field.number }}.code = tallies.{{ field.slot }}
{% endfor %}
),
members AS (
  SELECT {{ d.to_text("''") }} AS attribute, {{ d.to_text("''") }} AS value, FALSE AS is_intersection, FALSE AS privileged, outcome, consistency, people
  FROM named WHERE FALSE
{% for a in model.protected %}
  UNION ALL SELECT {{ a.name|sql }}, value_{{ a.number }}, FALSE, privileged_{{ a.number }}, outcome, consistency, people FROM named
{% for b in model.protected[loop.index:] %}
  UNION ALL SELECT {{ (a.name ~ " × " ~ b.name)|sql }}, concat(value_{{ a.number }}, ' × ', value_{{ b.number }}), TRUE,
    privileged_{{ a.number }} AND privileged_{{ b.number }}, outcome, consistency, people FROM named
{% endfor %}
{% endfor %}
)
SELECT attribute, value, is_intersection, privileged,
  {{ tally("TRUE", "people") }} AS individuals,
  {{ ratio(tally("outcome = 1", "people"), tally("TRUE", "people")) }} AS positive_rate,
  {{ five_metrics(spec.delta|sql, spec.penalty|sql, "people") }},
  {{ flags_by_outcome(spec.delta|sql, "people") }},
  {{ tally("consistency IS NULL", "people") }} AS unscored,
  {{ is_small("sum(people)") }} AS small
FROM members
GROUP BY attribute, value, is_intersection, privileged
