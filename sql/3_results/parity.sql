{# Each unprivileged group, and all of them together, against the privileged. A difference is unprivileged minus privileged. #}
{% from "macros/intervals.sql" import difference_high, difference_low, ratio_low, wilson with context %}
{% from "macros/metrics.sql" import is_small, ratio, tally with context %}
{% set counts = {
  "individuals": "TRUE",
  "positives": "outcome = 1",
  "true_positives": "outcome = 1 AND truth = 1",
  "false_positives": "outcome = 1 AND truth = 0",
  "false_negatives": "outcome = 0 AND truth = 1",
  "true_negatives": "outcome = 0 AND truth = 0",
} %}
{% set rates = {
  "demographic_parity": ("positives", "individuals"),
  "equal_opportunity": ("true_positives", "true_positives + false_negatives"),
  "predictive_equality": ("false_positives", "false_positives + true_negatives"),
  "equal_accuracy": ("true_positives + true_negatives", "true_positives + false_positives + false_negatives + true_negatives"),
  "false_discovery": ("false_positives", "false_positives + true_positives"),
} %}
WITH members AS (
  SELECT {{ d.to_text("''") }} AS attribute, 0 AS field, 0 AS code, outcome, truth, people FROM {{ t.tallies }} WHERE FALSE
{% for field in model.protected %}
  UNION ALL SELECT {{ field.name|sql }}, {{ field.number }}, {{ field.slot }}, outcome, truth, people FROM {{ t.tallies }}
{% endfor %}
),
sides AS (
  SELECT attribute, privileged, together, CASE WHEN together THEN '(all)' ELSE value END AS value, outcome, truth, people
  FROM members JOIN {{ t.group_names }} AS named ON named.field = members.field AND named.code = members.code
  CROSS JOIN (VALUES (TRUE), (FALSE)) AS pooling (together)
),
counted AS (
  SELECT attribute, privileged, together, value
{% for name, condition in counts.items() %}
    , {{ tally(condition, "people") if model.truth or "truth" not in condition else "CAST(NULL AS BIGINT)" }} AS {{ name }}
{% endfor %}
  FROM sides GROUP BY attribute, privileged, together, value
),
shares AS (
  SELECT *{% for name, (part, whole) in rates.items() %}, {{ ratio(part, whole) }} AS {{ name }}_share{% endfor %} FROM counted
),
rated AS (
  SELECT *
{% for name, (part, whole) in rates.items() %}
    , {{ wilson(name, name ~ "_share", whole) }}
{% endfor %}
  FROM shares
)
{% set own, other = "u.demographic_parity", "p.demographic_parity" %}
SELECT u.attribute, u.value,
  {{ own }} / nullif({{ other }}, 0) AS disparate_impact,
  CASE WHEN {{ other }} > 0 THEN {{ ratio_low(own, other) }} END AS disparate_impact_low,
  1e0 / nullif({{ ratio_low(other, own) }}, 0) AS disparate_impact_high,
{% for name in rates %}
  u.{{ name }} - p.{{ name }} AS {{ name }},
  {{ difference_low("u." ~ name, "p." ~ name) }} AS {{ name }}_low,
  {{ difference_high("u." ~ name, "p." ~ name) }} AS {{ name }}_high,
{% endfor %}
{% for name in counts %}
  u.{{ name }}, {{ "coalesce(p.%s, 0)" % name if loop.index <= 2 else "p." ~ name }} AS privileged_{{ name }},
{% endfor %}
  {{ is_small("least(u.individuals, coalesce(p.individuals, 0))") }} AS small
FROM (SELECT * FROM rated WHERE NOT privileged) AS u
LEFT JOIN (SELECT * FROM rated WHERE privileged AND together) AS p ON p.attribute = u.attribute
