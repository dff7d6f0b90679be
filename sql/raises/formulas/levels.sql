{#
  Raises go first to whoever is furthest behind, so a plan lifts people to a common level, as water fills a vessel.
  Each of `rows` rises from its `low` to at most its `high`, and every unit that it rises uses up `rate` of its pool's
  `volume`. This gives each `pool` the `level` at which that volume is used up, or at which no one can rise further.
#}
{% macro common_level(rows) -%}
SELECT pool, edge + CASE WHEN rising > 0 THEN (volume - used) / rate ELSE 0e0 END AS level
  FROM (
    SELECT *, row_number() OVER (PARTITION BY pool ORDER BY edge DESC) AS from_last
    FROM (
      SELECT pool, volume, edge, sum(way) OVER below AS rising, sum(way * rate) OVER below AS rate,
        edge * sum(way * rate) OVER below - sum(way * rate * edge) OVER below AS used
      FROM (
        SELECT pool, volume, rate, way, CASE WHEN way = 1 THEN low ELSE high END AS edge
        FROM {{ rows }} CROSS JOIN (SELECT 1 AS way UNION ALL SELECT -1) AS ways
        WHERE high > low
      ) AS edges
      WINDOW below AS (PARTITION BY pool ORDER BY edge)
    ) AS running
    WHERE used <= volume
  ) AS reached
  WHERE from_last = 1
{%- endmacro %}

{# How far one of those rows rises at its pool's level. A pool with no volume has no level. #}
{% macro risen() -%}
greatest(least(coalesce(level, low), high) - low, 0e0)
{%- endmacro %}
