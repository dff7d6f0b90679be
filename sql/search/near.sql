{# The candidates within reach: every true neighbour, and some more. #}
SELECT {% if layout.finds_pairs_twice %}DISTINCT {% endif %}profile, candidate, estimate
FROM (
{% for name in rounds %}
  {{ "UNION ALL " if not loop.first }}SELECT profile, candidate, reach, estimate FROM {{ t[name] }}
{% endfor %}
) AS pairs
WHERE estimate <= reach
