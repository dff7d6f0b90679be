{# Each query's reach, shortened if enough of those candidates are nearer. #}
{% from "search/formulas/bounds.sql" import reach %}
{% from "search/formulas/persons.sql" import sure_estimate %}
WITH next_guess AS (
  SELECT profile, {{ d.nth_smallest(sure_estimate(search), layout.needed|string, layout.needed) }} AS radius
  FROM {{ t[compared] }}
  GROUP BY profile
)

SELECT q.profile, q.leaf, q.doubt, {% for column in layout.point_columns %}q.{{ column }}, {% endfor %}

  q.has_reach OR next_guess.radius IS NOT NULL AS has_reach,
  least(q.reach, {{ reach("next_guess.radius", "q.doubt", layout) }}) AS reach
FROM {{ t[reaching] }} AS q
LEFT JOIN next_guess ON next_guess.profile = q.profile
