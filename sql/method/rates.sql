{# The counts and rates of each group, and of each side as a whole, with their intervals. #}
{% from "method/formulas/intervals.sql" import wilson %}
{% from "method/formulas/score.sql" import is_flagged %}
{% from "method/formulas/sums.sql" import ratio, tally %}
{% macro where_known(condition) -%}
{% if model.truth %}{{ tally(condition, "people") }}{% else %}CAST(NULL AS BIGINT){% endif %}
{%- endmacro %}
WITH sides AS (
  SELECT attribute, privileged, together, CASE WHEN together THEN '(all)' ELSE value END AS value,
    outcome, truth, consistency, people
  FROM {{ t.group_tallies }}
  CROSS JOIN (VALUES (TRUE), (FALSE)) AS pooling (together)
  -- People of unknown group may belong to either side, so they are pooled with neither.
  WHERE NOT is_intersection AND NOT (together AND value = '(unknown)')
{% if model.scale.is_amount %}
    -- An amount has no rates.
    AND FALSE
{% endif %}
),

counted AS (
  SELECT attribute, privileged, together, value,
    {{ tally("TRUE", "people") }} AS individuals,
    {{ tally("outcome = 1", "people") }} AS positives,
    {{ tally("outcome = 0 AND " ~ is_flagged("consistency", spec.delta|sql), "people") }} AS flagged_negative,
    {{ where_known("outcome = 1 AND truth = 1") }} AS true_positives,
    {{ where_known("outcome = 1 AND truth = 0") }} AS false_positives,
    {{ where_known("outcome = 0 AND truth = 1") }} AS false_negatives,
    {{ where_known("outcome = 0 AND truth = 0") }} AS true_negatives,
    {{ tally("truth IS NOT NULL", "people") }} AS with_truth
  FROM sides
  GROUP BY attribute, privileged, together, value
),

fractions AS (
  SELECT *,
    true_positives + false_negatives AS deserving,
    false_positives + true_negatives AS undeserving,
    true_positives + false_positives AS accepted,
    true_positives + true_negatives AS correct
  FROM counted
)

SELECT *,
  {{ wilson("demographic_parity", ratio("positives", "individuals"), "individuals") }},
  {{ wilson("negative_rate", ratio("individuals - positives", "individuals"), "individuals") }},
  {{ wilson("unexpected_refusals", ratio("flagged_negative", "individuals"), "individuals") }},
  {{ wilson("equal_opportunity", ratio("true_positives", "deserving"), "deserving") }},
  {{ wilson("predictive_equality", ratio("false_positives", "undeserving"), "undeserving") }},
  {{ wilson("equal_accuracy", ratio("correct", "with_truth"), "with_truth") }},
  {{ wilson("false_discovery", ratio("false_positives", "accepted"), "accepted") }}
FROM fractions
