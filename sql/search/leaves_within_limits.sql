{#
  For the queries that found too few candidates to get a reach: the leaves, in a wider part of the tree around them,
  that may hold someone within their limits. Such a query has few candidates within its limits, or is surrounded by the
  rows of its own person.
#}
WITH
{% for level in levels|reverse %}
within_{{ level }} AS (
  SELECT {{ query_columns(layout) }}, q.reach, b.node
{% if loop.first %}
  FROM (SELECT * FROM {{ t[reaches] }} WHERE NOT has_reach) AS q
  JOIN {{ t[level] }} AS b ON b.parent = {{ d.divide("q.leaf", layout.fan_out ** levels|length) }}
{% else %}
  FROM within_{{ loop.previtem }} AS q
  JOIN {{ t[level] }} AS b ON b.parent = q.node
{% endif %}
    {{- and_same_stratum(search.strata, "b", "q") }}
  WHERE TRUE{{ and_within_limits(search.limits, "b") }}
){{ "," if not loop.last }}

{% endfor %}
SELECT * FROM within_{{ levels|first }}
