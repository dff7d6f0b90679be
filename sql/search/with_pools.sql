{#
  Rows that differ only in rare levels are all equally far from a query who shares none of those levels. Where many
  are, one more row, their pool, takes their place in the tree. So a tie among them is counted, and never paired.
#}
{% from "method/formulas/amounts.sql" import total_type %}
{% import "kinds/nominal.sql" as nominal %}
{% set others = search.columns|reject("in", layout.wide|map(attribute="slot")|list)|list %}
{% set blurred %}
{% for column in others %}{{ column }}, {% endfor %}
{% for a in layout.wide %}{{ nominal.blurred(a) }}{{ ", " if not loop.last }}{% endfor %}
{% endset %}
{% set size %}
{{ "max(CASE WHEN poolable_id IS NOT NULL THEN person_number END)" if search.has_persons else "count(poolable_id)" }}
{% endset %}
WITH poolable AS (
  SELECT *,
    CASE WHEN {% call(a) any_over(layout.wide) %}{{ nominal.is_rare(a) }}{% endcall %} THEN first_id END AS poolable_id
  FROM {{ t[rows] }}
),
{% if search.has_persons %}

-- Here it takes different people to fill a pool, so rows with the same first person count once.
numbered AS (
  SELECT *,
    dense_rank() OVER (PARTITION BY {{ blurred|trim }}, poolable_id IS NULL ORDER BY first_person) AS person_number
  FROM poolable
),
{% endif %}

-- A pool goes by the lowest id in it. It holds more than k + 1 people, so by itself it justifies any reach.
marked AS {{ d.materialized }}(
  SELECT *,
    CASE WHEN poolable_id IS NOT NULL AND {{ size|trim }} OVER alike > {{ spec.k + 1 }}
      THEN min(poolable_id) OVER alike
    END AS pool
  FROM {{ "numbered" if search.has_persons else "poolable" }}
  WINDOW alike AS (PARTITION BY {{ blurred|trim }})
)

SELECT {{ (others + layout.wide|map(attribute="slot")|list)|join(", ") }},
  {{ search.tallies|join(", ") }}, pool, FALSE AS is_pool
FROM marked
UNION ALL
SELECT {{ blurred|trim }},
  0, CAST(sum(people) AS BIGINT), CAST(sum(total) AS {{ total_type(model.scale) }}),
  min(first_id), min(first_positive), min(first_negative),
{%- if search.has_persons %} {{ spec.k + 1 }}, min(first_person), NULL, NULL,{% endif %} pool, TRUE
FROM marked
WHERE pool IS NOT NULL
GROUP BY {{ blurred|trim }}, pool
