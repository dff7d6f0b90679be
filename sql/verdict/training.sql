{#
  The rows that Python fits the scorecard on, with equal rows merged. Of a large table it takes every `stride`-th
  person in the order of their values, a sample that depends on neither the ids nor the order of the rows.
#}
{% set columns = model.scorecard_columns|join(", ") %}
{% set order = model.scorecard_columns|join(" NULLS FIRST, ") %}
WITH alike AS (
  SELECT {{ columns }}, count(*) AS people FROM {{ t.coded }} WHERE reason IS NULL GROUP BY {{ columns }}
),

running AS (
  SELECT *, CAST(sum(people) OVER (ORDER BY {{ order }} NULLS FIRST ROWS UNBOUNDED PRECEDING) AS BIGINT) AS so_far
  FROM alike
),

sampled AS (
  SELECT {{ columns }}, so_far, {{ d.divide("so_far", stride) }} - {{ d.divide("(so_far - people)", stride) }} AS people
  FROM running
)

SELECT {{ columns }}, people FROM sampled WHERE people > 0 ORDER BY so_far
