{# The reach again, this time from all the near candidates. It shrinks to little more than the true radius. #}
{% from "search/formulas/bounds.sql" import reach %}
{% from "search/formulas/persons.sql" import sure_estimate %}
WITH second_guess AS (
  SELECT near.profile,
    {{ reach(d.nth_smallest(sure_estimate(search), "max(needed)", spec.k + 1), "max(doubt)", layout) }} AS reach
  FROM {{ t.pairs_within_reach }} AS near
  JOIN {{ t.queries }} AS queries ON queries.profile = near.profile
  GROUP BY near.profile
)

SELECT near.profile, near.candidate
FROM {{ t.pairs_within_reach }} AS near
JOIN second_guess ON second_guess.profile = near.profile
WHERE estimate <= reach
