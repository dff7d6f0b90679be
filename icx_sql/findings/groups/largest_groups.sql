{# The `most` largest groups of each attribute, from a table of groups, and how many there are in all. #}
{# Parity's row for all the groups together is no group, so it takes no group's place. #}
{% set is_group = "CASE WHEN value = '(all)' THEN 0 ELSE 1 END" if relation == "parity" else "1" %}
WITH marked AS (SELECT *, {{ is_group }} AS is_group FROM {{ r[relation] }}),
ranked AS (
  SELECT *,
    row_number() OVER (PARTITION BY attribute, is_group ORDER BY individuals DESC, value) AS place,
    CAST(sum(is_group) OVER (PARTITION BY attribute) AS BIGINT) AS group_count
  FROM marked
)
SELECT *,
{% if relation == "parity" %}
  {{ is_small("privileged_individuals") }} AS small_reference,
{% endif %}
  {{ is_small("individuals") }} AS small_group
FROM ranked WHERE place <= {{ most }}
ORDER BY attribute, is_group, place
