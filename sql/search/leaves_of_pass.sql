{# The likely leaves, or the others, beside their queries. By the second turn, many are beyond a shorter reach. #}
SELECT q.profile, q.reach, {% for column in layout.point_columns %}q.{{ column }}, {% endfor %}node
FROM {{ t.leaves_by_pass }} AS leaves
JOIN {{ t[reaching] }} AS q ON q.profile = leaves.profile
WHERE {{ "is_likely" if is_first else "NOT is_likely AND bound <= q.reach" }}
