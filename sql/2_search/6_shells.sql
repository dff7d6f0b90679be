{#
  One batch of the search. A shell is all the candidates at one distance from a profile; each
  profile keeps its shells out to the one that holds the (k + 1)-th person, ties and all.
#}
{% from "macros/bounds.sql" import reach with context %}
{% from "macros/distance.sql" import distance, rounded with context %}
WITH queries AS (SELECT * FROM {{ t.points }} WHERE is_query = 1 AND {{ in_batch }}),
{% if near %}
near AS (SELECT * FROM {{ near }})
{%- else %}
{% include "2_search/5_descent.sql" %}
{% endif %},
-- With every near candidate in hand, the reach shrinks to little more than the radius.
second_guess AS (
  SELECT near.profile, {{ reach(d.nth_smallest("estimate", "max(needed)", spec.k + 1), "max(doubt)", layout) }} AS reach
  FROM near JOIN queries ON queries.profile = near.profile
  GROUP BY near.profile
),
finalists AS {{ d.materialized }}(
  SELECT near.profile, near.candidate
  FROM near JOIN second_guess ON second_guess.profile = near.profile
  WHERE estimate <= reach
),
-- From here on, distances are exact.
measured AS (
  SELECT q.profile, c.people, c.positives, c.first_id, c.first_positive, c.first_negative,
    {{ distance(search.attributes, layout) }} AS distance
  FROM finalists
  JOIN (SELECT * FROM {{ t.profiles }} WHERE profile IN (SELECT profile FROM queries)) AS q ON q.profile = finalists.profile
  JOIN (SELECT * FROM {{ t.profiles }} {{ "" if near else "WHERE profile IN (SELECT candidate FROM finalists)" }}) AS c ON c.profile = finalists.candidate
  CROSS JOIN {{ t.spans }}
),
shells AS (
  SELECT profile, distance, CAST(sum(people) AS INTEGER) AS people, CAST(sum(positives) AS INTEGER) AS positives,
    min(first_positive) AS first_positive, min(first_negative) AS first_negative,
    {{ d.smallest("first_id", spec.k + 1) }} AS first_ids
  FROM measured
{% if spec.max_distance is not none %}
  WHERE distance <= {{ rounded(spec.max_distance|sql) }}
{% endif %}
  GROUP BY profile, distance
),
ranked AS (
  SELECT *,
    CAST(sum(people) OVER outwards AS INTEGER) - people AS before,
    CAST(sum(positives) OVER outwards AS INTEGER) - positives AS positives_before,
    lead(distance) OVER (PARTITION BY profile ORDER BY distance) IS NULL AS is_last
  FROM shells
  WINDOW outwards AS (PARTITION BY profile ORDER BY distance ROWS UNBOUNDED PRECEDING)
)
SELECT * FROM ranked WHERE before <= {{ spec.k }}
