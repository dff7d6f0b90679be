{# For each group, how much of its difference from the reference group the matching leaves. #}
{% from "method/formulas/sums.sql" import stable_sum %}
WITH summed AS (
  SELECT field, code, count(difference_after) AS attributes,
    {{ stable_sum("difference_after * difference_after") }} AS squares,
    max(abs(difference_before)) AS largest_before,
    max(abs(difference_after)) AS largest_after,
    coalesce(max(unmatched_share), 0) AS unmatched_share,
    coalesce(max(unseen_share), 0) AS unseen_share
  FROM {{ t.balance }}
  GROUP BY field, code
)

SELECT summed.field, summed.code, largest_before, largest_after, unmatched_share, unseen_share,
  -- The squared standardised differences, less what chance alone would put there.
  greatest(coalesce(squares, 0) - attributes * (1e0 / nullif(compared, 0) + 1 / effective_matches), 0) AS imbalance
FROM summed
JOIN {{ t.gap_sums }} AS sums ON sums.field = summed.field AND sums.code = summed.code AND by_field = 0
