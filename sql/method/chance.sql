{#
  The consistency to expect if the outcomes were shuffled within each stratum. Any neighbour is then a random other
  person, so each score is on average the chance that two different people of the stratum have the same outcome.
#}
WITH strata AS (
  SELECT count(*) AS people, {{ tally("scores.outcome = 1") }} AS positives, count(consistency) AS scored
  FROM {{ t.scores }} AS scores
{% if model.within %}
  JOIN {{ t.coded }} AS coded ON coded.id = scores.id
  GROUP BY {{ model.within|join(", ", attribute="slot") }}
{% endif %}
),

chances AS (
  SELECT scored, 1 - {{ ratio("2 * positives * (people - positives)", "people * (people - 1)") }} AS alike
  FROM strata
)

SELECT {{ exact_sum("alike", "scored > 0", "scored") }} / nullif({{ tally("TRUE", "scored") }}, 0) AS chance_consistency
FROM chances
