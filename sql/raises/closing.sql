{#
  Close what is left of one protected column's gaps in one breakdown, by lifting those who are furthest behind. Each
  row is a person's whole rise in y so far, beside the gap that last needed it.
#}
WITH earlier AS (
{% if earlier %}
  SELECT gap, id, rise FROM {{ t[earlier] }}
{% else %}
  SELECT gap, id, 0e0 AS rise FROM {{ t.gap_rows }} WHERE FALSE
{% endif %}
),

remaining AS (
  SELECT gap AS pool, people.id, share AS rate, may_rise, margin, difference,
    difference + coalesce(rise, 0e0) AS low,
    needed - {{ stable_sum("share * coalesce(rise, 0e0)", " OVER (PARTITION BY gap)") }} AS volume
  FROM {{ t.gap_rows }} AS people
  LEFT JOIN (SELECT id, max(rise) AS rise FROM earlier GROUP BY id) AS so_far ON so_far.id = people.id
  WHERE field = {{ field }} AND turn = {{ turn }}
),

behind AS (
  SELECT *, max(low) OVER (PARTITION BY pool) + 2 * volume / sum(rate) OVER (PARTITION BY pool) AS high
  FROM remaining
  WHERE rate > 0 AND may_rise AND volume > 0 AND (volume > margin OR pool IN (SELECT gap FROM earlier))
)

SELECT gap, id, rise FROM earlier
UNION ALL
SELECT behind.pool, id, level - difference
FROM behind JOIN ({{ common_level("behind") }}) AS levels ON levels.pool = behind.pool
WHERE level > low
