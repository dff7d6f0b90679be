{#
  For each query, the few boxes that are likeliest to hold its nearest: those with a low bound, and preferably narrow. A
  query with only one or two boxes is skipped, since a shorter reach would save it little.
#}
WITH best AS (
  SELECT profile, {{ d.values_with_smallest("node", "priority", count) }} AS nodes
  FROM (SELECT profile, node, bound + width / 5 AS priority FROM {{ t[boxes] }}) AS boxes
  GROUP BY profile
  HAVING count(*) > 2
)

SELECT q.*, node
FROM (SELECT profile, {{ d.unnest("nodes") }} AS node FROM best) AS listed
JOIN {{ t[reaches] }} AS q ON q.profile = listed.profile
