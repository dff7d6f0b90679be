{#
  One row on whether a column's repeated values are people. `rows` has the column as `who`, and as `traits` some text
  that hardly changes in a life, such as a person's sex and race.
  `is_steady`: rows with one value differ in their traits at most a fifth as often as any two rows do.
  `is_telling`: enough rows repeat a value, and traits vary enough, for that to be no accident.
#}
{% macro repeats(rows) -%}
{% set by_chance = "sum(CASE WHEN own > 1 THEN alike * (everyone - with_traits) / everyone ELSE 0e0 END)" %}
SELECT CAST(sum(alike) AS BIGINT) AS present, count(DISTINCT who) AS people,
    5 * sum(alike * (own - alike) / greatest(own - 1, 1e0)) <= {{ by_chance }} AS is_steady,
    {{ by_chance }} >= 12 AS is_telling
  FROM (
    SELECT *, sum(alike) OVER (PARTITION BY who) AS own, sum(alike) OVER (PARTITION BY traits) AS with_traits,
      sum(alike) OVER () AS everyone
    FROM (
      SELECT who, traits, CAST(count(*) AS {{ d.double }}) AS alike FROM {{ rows }} GROUP BY who, traits
    ) AS counted
    WHERE NOT {{ is_missing("who") }}
  ) AS margins
{%- endmacro %}
