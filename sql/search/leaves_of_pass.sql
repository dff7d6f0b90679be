{# The leaves to compare in this pass, beside their queries. The second pass skips any beyond the shortened reach. #}
SELECT {{ query_columns(layout) }}, q.reach, node
FROM {{ t.leaves_by_pass }} AS leaves
JOIN {{ t[reaches] }} AS q ON q.profile = leaves.profile
WHERE {{ "in_first_pass" if is_first else "NOT in_first_pass AND bound <= q.reach" }}
