{# From `queries` to `near`: every candidate that may be a neighbour, and a few more. #}
{% from "macros/bounds.sql" import estimate, lower_bound, reach, same_stratum with context %}
{% set carried = ["q.profile", "q.reach"] %}
{% for column in (model.within + layout.wide + layout.numbers)|map(attribute="slot")|list + layout.masks|map(attribute="name")|list %}
{% do carried.append("q." ~ column) %}
{% endfor %}
-- The nearest within a query's own run of leaves give an upper bound on its radius.
first_guess AS (
  SELECT q.profile, {{ d.nth_smallest(estimate(layout), "max(q.needed)", spec.k + 1) }} AS radius
  FROM queries AS q
  JOIN (SELECT * FROM {{ t.points }} WHERE is_candidate AND {{ in_batch }}) AS c ON {{ d.divide("c.run", layout.merged_runs) }} = {{ d.divide("q.run", layout.merged_runs) }}{{ same_stratum("c", "q") }}
  GROUP BY q.profile
),
level_{{ layout.levels + 1 }} AS (
  SELECT q.*, {{ reach("first_guess.radius", "q.doubt", layout) }} AS reach
  FROM queries AS q LEFT JOIN first_guess ON first_guess.profile = q.profile
),
-- Descend the tree, keeping a box only if something in it could be within reach.
{% for level in range(layout.levels, 0, -1) %}
level_{{ level }} AS (
  SELECT * FROM (
    SELECT {{ carried|join(", ") }}, b.node,
      {{ lower_bound(layout)|indent(2) }} AS gap
    FROM level_{{ level + 1 }} AS q JOIN {{ t["boxes_%d" % level] }} AS b ON {{ "TRUE" if loop.first else "b.parent = q.node" }}{{ same_stratum("b", "q") }}
  ) AS bounded WHERE gap <= reach
),
{% endfor %}
compared AS (
  SELECT q.profile, c.profile AS candidate, q.reach,
    {{ estimate(layout) }} AS estimate
  FROM level_1 AS q
  JOIN (SELECT * FROM {{ t.points }} WHERE is_candidate) AS c ON {{ "c.leaf = q.node" if layout.levels else "TRUE" }}{{ same_stratum("c", "q") }}
{% for a in layout.wide if layout.levels %}
  -- Boxes know nothing of rare levels. The few who share one are compared directly.
  UNION ALL SELECT q.profile, c.profile, q.reach,
    {{ estimate(layout) }}
  FROM level_{{ layout.levels + 1 }} AS q
  JOIN (SELECT * FROM {{ t.points }} WHERE is_candidate AND {{ a.slot }} > {{ layout.common_levels[a] }}) AS c ON c.{{ a.slot }} = q.{{ a.slot }}{{ same_stratum("c", "q") }}
{% endfor %}
),
near AS {{ d.materialized }}(SELECT {{ "DISTINCT " if layout.wide and layout.levels }}profile, candidate, estimate FROM compared WHERE estimate <= reach)
