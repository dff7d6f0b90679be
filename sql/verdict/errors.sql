{# Each gap's standard error, and why it cannot be tested if it cannot. `docs/verdict.md` gives the reasons. #}
{% from "method/formulas/metrics.sql" import is_small %}
{% from "verdict/formulas/errors.sql" import allowance, sampling_variance, standard_error %}
WITH variances AS (
  SELECT sums.*, imbalance, largest_before, largest_after, unseen_share,
    {{ sampling_variance(model, scorecard) }} AS sampling,
    {{ allowance(scorecard) }} AS allowance
  FROM {{ t.gap_sums }} AS sums
  LEFT JOIN {{ t.overlap }} AS overlap ON overlap.field = sums.field AND overlap.code = sums.code
)

SELECT *,
  {{ standard_error(model) }} AS standard_error,
  CASE
    WHEN {{ is_small("least(individuals, reference_individuals)") }} THEN 'too few'
    -- `within` or `max_distance` leaves too few with a match, or a handful of people are nearly everyone's matches.
    WHEN {{ is_small("compared") }} OR effective_matches < 10 THEN 'not comparable'
    -- The matches are still two standard deviations away in all, or one attribute all but tells the groups apart.
    WHEN imbalance > 4 OR (largest_before > 2.5 AND largest_after > 0.75) THEN 'not comparable'
    -- The scorecard cannot tell what such a level is worth from what being in the group costs.
    WHEN unseen_share > 1e0 / 3 THEN 'not comparable'
  END AS untestable
FROM variances
