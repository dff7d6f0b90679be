{#
  People who differ only in a limit that the distance does not see, such as their pay, all tie. One of them is no
  one's comparator if k with lower ids pass that limit at least as easily, so few of a large tie stay candidates.
#}
{% set limit = search.unseen_limit.value %}
{% set cell = search.columns|reject("eq", limit)|list %}
{% set kth_easiest = d.nth_smallest(limit, spec.k|string, spec.k) %}
WITH placed AS {{ d.materialized }}(
  -- Each block of ids is a few times as long as the one before.
  SELECT *, {{ d.whole("ln(row_number() OVER (PARTITION BY " ~ cell|join(", ") ~ " ORDER BY id))") }} AS block,
    min(id) OVER (PARTITION BY {{ cell|join(", ") }}) AS cell
  FROM {{ t[people] }}
  WHERE is_candidate = 1
),

bars AS (
  SELECT cell, block + 1 AS block, {{ kth_easiest }} AS bar
  FROM placed
  GROUP BY cell, block
  HAVING count(*) >= {{ spec.k }}
),

outdone AS (
  SELECT id FROM placed JOIN bars USING (cell, block) WHERE {{ limit }} >= bar
)

SELECT people.id, {{ search.columns|join(", ") }}, outcome, is_query,
  CASE WHEN outdone.id IS NULL THEN is_candidate ELSE 0 END AS is_candidate
FROM {{ t[people] }} AS people
LEFT JOIN outdone ON outdone.id = people.id
