{# The candidates within reach: every true neighbour, and some more. #}
{% set carried = "estimate, is_sure" if search.has_persons else "estimate" %}
SELECT {% if layout.finds_pairs_twice %}DISTINCT {% endif %}profile, candidate, {{ carried }}
FROM (
{% for name in rounds %}
  {{ "UNION ALL " if not loop.first }}SELECT profile, candidate, reach, {{ carried }} FROM {{ t[name] }}
{% endfor %}
) AS pairs
WHERE estimate <= reach
