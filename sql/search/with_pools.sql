{#
  Add the pools. Rows that differ only in rare levels are all equally far from a query who shares none of those levels.
  Where there are many such rows, one extra row, their pool, stands for them in the tree. So the search counts a large
  tie without pairing the query with everyone in it.
#}
{% import "kinds/nominal.sql" as nominal %}
{% set others = search.columns|reject("in", layout.wide|map(attribute="slot")|list)|list %}
{% set pool_columns %}
{% for column in others %}{{ column }}, {% endfor %}
{% for a in layout.wide %}{{ nominal.pooled_code(a) }}{{ ", " if not loop.last }}{% endfor %}
{% endset %}
{% set size %}
{{ "max(CASE WHEN poolable_id IS NOT NULL THEN person_number END)" if search.has_persons else "count(poolable_id)" }}
{% endset %}
WITH poolable AS (
  SELECT *,
    CASE WHEN {% call(a) any_over(layout.wide) %}{{ nominal.is_rare(a) }}{% endcall %} THEN first_id END AS poolable_id
  FROM {{ t.unpooled }}
),
{% if search.has_persons %}

-- With `person`, a pool needs enough different people, so rows with the same first person count once.
numbered AS (
  SELECT *, dense_rank() OVER (PARTITION BY {{ pool_columns|trim }}, poolable_id IS NULL ORDER BY first_person)
    AS person_number
  FROM poolable
),
{% endif %}

-- A pool is named by its lowest id. It holds more than k + 1 people, so it alone is enough to set a reach.
marked AS {{ d.materialized }}(
  SELECT *,
    CASE WHEN poolable_id IS NOT NULL AND {{ size|trim }} OVER same_pool > {{ spec.k + 1 }}
      THEN min(poolable_id) OVER same_pool
    END AS pool
  FROM {{ "numbered" if search.has_persons else "poolable" }}
  WINDOW same_pool AS (PARTITION BY {{ pool_columns|trim }})
)

SELECT {{ (others + layout.wide|map(attribute="slot")|list)|join(", ") }},
  {{ search.summary_columns|join(", ") }}, pool, FALSE AS is_pool
FROM marked
UNION ALL
SELECT {{ pool_columns|trim }},
  0, CAST(sum(people) AS BIGINT), CAST(sum(total) AS {{ total_type(model.scale) }}),
  min(first_id), min(first_positive), min(first_negative),
{%- if search.has_persons %} {{ spec.k + 1 }}, min(first_person), NULL, NULL,{% endif %} pool, TRUE
FROM marked
WHERE pool IS NOT NULL
GROUP BY {{ pool_columns|trim }}, pool
