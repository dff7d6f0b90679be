{#
  For the queries that have no reach yet: the leaves that may hold someone within their limits, in a wider part of
  the tree around them. Only the limits prune here, and a query that gets this far has few candidates within them,
  or is surrounded by the rows of its own person.
#}
{% from "method/formulas/distance.sql" import and_same_stratum %}
{% from "method/formulas/limits.sql" import and_within_limits %}
WITH
{% for level in levels|reverse %}
within_{{ level }} AS (
  SELECT q.profile, q.reach, {% for column in layout.point_columns %}q.{{ column }}, {% endfor %}b.node
{% if loop.first %}
  FROM (SELECT * FROM {{ t[reaching] }} WHERE NOT has_reach) AS q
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
