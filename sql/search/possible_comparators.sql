{#
  Stop treating as candidates the people who could never be listed as a comparator. People who differ only in a limited
  value that is no part of the distance, such as their pay, all tie. One of them is never listed if k others have lower
  ids and pass that limit at least as easily.
#}
{% set limit = search.unmeasured_limit.value %}
{% set tie = search.columns|reject("eq", limit)|list %}
{# With `person`, one of those k may be the query's own person. So it takes k + 1 different people. #}
{% set needed = spec.k + 1 if search.has_persons else spec.k %}
WITH in_blocks AS {{ d.materialized }}(
  -- The tied rows are cut, in order of id, into blocks that grow. Each block sets the cutoff for the next.
  SELECT *, {{ d.whole("ln(row_number() OVER (PARTITION BY " ~ tie|join(", ") ~ " ORDER BY id))") }} AS block,
    min(id) OVER (PARTITION BY {{ tie|join(", ") }}) AS tie
  FROM {{ t.everyone }}
  WHERE is_candidate = 1
),

cutoffs AS (
  SELECT tie, block + 1 AS block, {{ d.nth_smallest(limit, needed|string, needed) }} AS cutoff
{% if search.has_persons %}
  FROM (SELECT tie, block, min({{ limit }}) AS {{ limit }} FROM in_blocks GROUP BY tie, block, person) AS easiest
{% else %}
  FROM in_blocks
{% endif %}
  GROUP BY tie, block
  HAVING count(*) >= {{ needed }}
),

dominated AS (
  SELECT id FROM in_blocks JOIN cutoffs USING (tie, block) WHERE {{ limit }} >= cutoff
)

SELECT people.id, {{ search.columns|join(", ") }}, outcome, is_query,{{ " person," if search.has_persons }}
  CASE WHEN dominated.id IS NULL THEN is_candidate ELSE 0 END AS is_candidate
FROM {{ t.everyone }} AS people
LEFT JOIN dominated ON dominated.id = people.id
