{# The pairs whose estimated distance is within reach. They include every true neighbour. #}
{% set carried = "estimate, has_other_person" if search.has_persons else "estimate" %}
{# Two people who share a rare level may meet in a leaf as well. #}
SELECT {{ "DISTINCT " if layout.has_pools }}profile, candidate, {{ carried }}
FROM (
{% call(name) union_over(pair_lists) %}
  SELECT profile, candidate, reach, {{ carried }} FROM {{ t[name] }}
{% endcall %}
) AS pairs
WHERE estimate <= reach
