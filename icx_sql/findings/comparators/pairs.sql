{# Each person's nearest pair in `N_comparators`, with their group and what makes the pair strong evidence. #}
WITH grouped AS (
  SELECT pairs.attribute, pairs.id, pairs.rank, comparator_id, distance,
{% if model.protected %}
    CASE pairs.attribute
{% for column in model.protected %}
      WHEN {{ column.name|sql }} THEN codes.group_{{ column.number }}
{% endfor %}
    END AS value
  FROM {{ r.comparators }} AS pairs
  JOIN {{ r.codes }} AS codes ON codes.id = pairs.id
{% else %}
    pairs.attribute AS value
  FROM {{ r.comparators }} AS pairs
{% endif %}
  WHERE pairs.rank = 1
),

weighed AS (
  SELECT grouped.attribute, grouped.value, grouped.id, grouped.rank, comparator_id, distance,
    coalesce(is_reference, FALSE) AS is_reference, coalesce(supported AND outcome = 0, FALSE) AS supported
  FROM grouped
  JOIN {{ r.scores }} AS scores ON scores.id = grouped.id
  LEFT JOIN {{ r.comparator_summary }} AS summary
    ON summary.attribute = grouped.attribute AND summary.value = grouped.value
)

SELECT * FROM weighed
