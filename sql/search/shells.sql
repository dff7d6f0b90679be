{#
  Group the candidates by their distance from each profile. Each such group is a shell. A profile keeps its shells out
  to the one with the (k + 1)-th person, which leaves k others, with their ties, for each of its members. With `person`,
  each query row has shells of its own, which hold only other people.
#}
{% set query = search.shells_of %}
WITH shells AS (
  SELECT {{ query }}, distance,
    CAST(sum(people) AS INTEGER) AS people,
    CAST(sum(total) AS {{ total_type(model.scale) }}) AS total,
    min(first_positive) AS first_positive,
    min(first_negative) AS first_negative
  FROM {{ t.distances_to_others if search.has_persons else t.distances }}
  WHERE {{ is_near_enough("distance", search.max_distance) }}
  GROUP BY {{ query }}, distance
),

ranked AS (
  SELECT *,
    CAST(sum(people) OVER outwards AS INTEGER) - people AS before,
    CAST(sum(total) OVER outwards AS {{ total_type(model.scale) }}) - total AS total_before,
    lead(distance) OVER (PARTITION BY {{ query }} ORDER BY distance) IS NULL AS is_last
  FROM shells
  WINDOW outwards AS (PARTITION BY {{ query }} ORDER BY distance ROWS UNBOUNDED PRECEDING)
)

SELECT * FROM ranked WHERE before <= {{ spec.k }}
