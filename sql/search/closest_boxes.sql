{#
  Of those boxes, the few that are likeliest to hold the nearest: those with a low bound, and among them the narrow.
  A query with only one or two has little to gain, and drops out.
#}
WITH best AS (
  SELECT profile, {{ d.values_at_least("node", "promise", count) }} AS nodes
  FROM (SELECT profile, node, bound + width / 5 AS promise FROM {{ t[kept] }}) AS kept
  GROUP BY profile
  HAVING count(*) > 2
)

SELECT q.*, node
FROM (SELECT profile, {{ d.unnest("nodes") }} AS node FROM best) AS listed
JOIN {{ t[reaching] }} AS q ON q.profile = listed.profile
