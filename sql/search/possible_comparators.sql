{#
  People who differ only in a limit that the distance does not see, such as their pay, all tie. One of them is no
  one's comparator if k with lower ids pass that limit at least as easily, so few of a large tie stay candidates.
#}
{% set limit = search.unseen_limit.value %}
{% set cell = search.columns|reject("eq", limit)|list %}
{# Where people have several rows, one of those who outdo them may be the query. So it takes k + 1 different people. #}
{% set rivals = spec.k + 1 if search.has_persons else spec.k %}
WITH placed AS {{ d.materialized }}(
  -- Each block of ids is a few times as long as the one before.
  SELECT *, {{ d.whole("ln(row_number() OVER (PARTITION BY " ~ cell|join(", ") ~ " ORDER BY id))") }} AS block,
    min(id) OVER (PARTITION BY {{ cell|join(", ") }}) AS cell
  FROM {{ t[people] }}
  WHERE is_candidate = 1
),

bars AS (
  SELECT cell, block + 1 AS block, {{ d.nth_smallest(limit, rivals|string, rivals) }} AS bar
{% if search.has_persons %}
  FROM (SELECT cell, block, min({{ limit }}) AS {{ limit }} FROM placed GROUP BY cell, block, person) AS easiest
{% else %}
  FROM placed
{% endif %}
  GROUP BY cell, block
  HAVING count(*) >= {{ rivals }}
),

outdone AS (
  SELECT id FROM placed JOIN bars USING (cell, block) WHERE {{ limit }} >= bar
)

SELECT people.id, {{ search.columns|join(", ") }}, outcome, is_query,{{ " person," if search.has_persons }}
  CASE WHEN outdone.id IS NULL THEN is_candidate ELSE 0 END AS is_candidate
FROM {{ t[people] }} AS people
LEFT JOIN outdone ON outdone.id = people.id
