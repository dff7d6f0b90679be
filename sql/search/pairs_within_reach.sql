{# The pairs whose estimated distance is within reach. They include every true neighbour. #}
{% set carried = "estimate, has_other_person" if search.has_persons else "estimate" %}
{# Two people who share a rare level may meet in a leaf as well. #}
SELECT {{ "DISTINCT " if layout.has_pools }}profile, candidate, {{ carried }}
FROM (
{% for name in pair_lists %}
  {{ "UNION ALL " if not loop.first }}SELECT profile, candidate, reach, {{ carried }} FROM {{ t[name] }}
{% endfor %}
) AS pairs
WHERE estimate <= reach
