{# The five metrics at every smaller k and at each delta. The one search has already found all that they need. #}
{% from "macros/metrics.sql" import counts_at_radius, five_metrics, places, ratio, shared_consistency, tally with context %}
{% if spec.ties == "first" %}
WITH running AS (
  SELECT rank, sum(CASE WHEN neighbour_outcome = outcome THEN 1 ELSE 0 END) OVER (PARTITION BY id ORDER BY rank) AS same,
    rank = max(rank) OVER (PARTITION BY id) AS is_last
  FROM {{ t.neighbours }}
),
alike AS (SELECT rank, same, is_last, count(*) AS people FROM running GROUP BY rank, same, is_last),
scored AS (
  SELECT {{ d.series("rank", "CASE WHEN is_last THEN %d ELSE rank END" % spec.k) }} AS k, {{ ratio("same", "rank") }} AS consistency, people
  FROM alike
),
{% else %}
WITH alike AS (
  SELECT s.before, s.positives_before, s.people, s.positives, s.is_last,
    CAST(sum(p.people) AS BIGINT) AS members, CAST(sum(p.positives) AS BIGINT) AS positive_members
  FROM {{ t.shells }} AS s JOIN {{ t.profiles }} AS p ON p.profile = s.profile
  GROUP BY s.before, s.positives_before, s.people, s.positives, s.is_last
),
at_radius AS (
  SELECT s.is_last, CASE WHEN m.outcome = 1 THEN positive_members ELSE members - positive_members END AS people,
    {{ counts_at_radius() }}
  FROM alike AS s CROSS JOIN (VALUES (0, 1), (1, 1)) AS m (outcome, is_candidate)
),
-- A shell is the radius for each k that ends in it, and the last shell for every k beyond.
by_k AS (
  SELECT *, {{ d.series("closer + 1", "CASE WHEN is_last OR closer + tied > %d THEN %d ELSE closer + tied END" % (spec.k, spec.k)) }} AS k
  FROM at_radius WHERE people > 0 AND tied > 0 AND closer < {{ spec.k }}
),
scored AS (
  SELECT k, {{ shared_consistency() }} AS consistency, people FROM (SELECT *, {{ places("k") }} AS places FROM by_k) AS placed
),
{% endif %}
distribution AS (
  SELECT k, consistency, CAST(sum(people) AS BIGINT) AS people FROM scored GROUP BY k, consistency
  -- Every k has its rows, even if no one has a score.
  UNION ALL SELECT k, NULL, 0 FROM (SELECT {{ d.series("1", spec.k) }} AS k) AS every_k
)
SELECT CAST(k AS INTEGER) AS k, delta,
  {{ five_metrics("delta", spec.penalty|sql, "people") }}
FROM distribution CROSS JOIN (VALUES {% for step in range(21) %}({{ (step / 20)|sql }}){{ ", " if not loop.last }}{% endfor %}) AS deltas (delta)
GROUP BY k, delta
