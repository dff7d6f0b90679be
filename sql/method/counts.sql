{# For each person: the radius, how many lie inside it and on it, and the total outcome of each of those two sets. #}
{% macro total(condition) -%}
CAST(sum(CASE WHEN {{ condition }} THEN neighbour_outcome ELSE 0 END) AS {{ total_type(model.scale) }})
{%- endmacro %}
WITH with_radius AS (
  SELECT *, max(distance) OVER (PARTITION BY id) AS radius
  FROM {{ t.nearest }}
)

SELECT people.id, people.outcome, max(radius) AS radius,
  {{ tally("distance < radius") }} AS closer,
  {{ total("distance < radius") }} AS closer_total,
  {{ tally("distance = radius") }} AS tied,
  {{ total("distance = radius") }} AS tied_total
FROM {{ t.people }} AS people
LEFT JOIN with_radius ON with_radius.id = people.id
WHERE people.is_query = 1
GROUP BY people.id, people.outcome
