{# Shorten each reach to little more than the true radius, using all the pairs found, and keep the pairs within it. #}
WITH final_reaches AS (
  SELECT pairs.profile,
    {{ reach(d.nth_smallest(estimate_to_others(search), "max(needed)", spec.k + 1), "max(max_error)", layout) }}
      AS reach
  FROM {{ t.pairs_within_reach }} AS pairs
  JOIN {{ t.queries }} AS queries ON queries.profile = pairs.profile
  GROUP BY pairs.profile
)

SELECT pairs.profile, pairs.candidate
FROM {{ t.pairs_within_reach }} AS pairs
JOIN final_reaches ON final_reaches.profile = pairs.profile
WHERE estimate <= reach
