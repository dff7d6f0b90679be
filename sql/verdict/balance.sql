{#
  How far each group is from the reference group on each attribute, before and after weighting: the difference in
  means over their pooled standard deviation before weighting. For a category, it is that of the level furthest apart.
#}
{% macro own(sum) %}sum(CASE WHEN is_member THEN {{ sum }} ELSE 0 END){% endmacro %}
{% macro theirs(sum) %}sum(CASE WHEN is_member THEN 0 ELSE {{ sum }} END){% endmacro %}
{% macro over_levels(weight) %}nullif(sum({{ weight }}) OVER (PARTITION BY field, code, position), 0){% endmacro %}
{% set is_category -%}
position IN (0{% for a in model.unprotected if not a.scaled %}, {{ a.number }}{% endfor %})
{%- endset %}
WITH by_group AS (
  SELECT sums.field, own.code, is_member, position, level, raw, raw_x, raw_xx, weighted, weighted_x
  FROM {{ t.balance_sums }} AS sums
  JOIN {{ t.group_names }} AS own ON own.field = sums.field AND own.known AND NOT own.privileged
  WHERE sums.code = 0
  UNION ALL
  SELECT field, code, is_member, position, level, raw, raw_x, raw_xx, weighted, weighted_x
  FROM {{ t.balance_sums }} WHERE code > 0
),

means AS (
  SELECT field, code, position, level,
    {{ own("raw_x") }} / {{ over_levels(own("raw")) }} AS own_mean,
    {{ own("raw_xx") }} / {{ over_levels(own("raw")) }} AS own_square,
    {{ own("weighted_x") }} / {{ over_levels(own("weighted")) }} AS own_weighted,
    {{ theirs("raw_x") }} / {{ over_levels(theirs("raw")) }} AS their_mean,
    {{ theirs("raw_xx") }} / {{ over_levels(theirs("raw")) }} AS their_square,
    {{ theirs("weighted_x") }} / {{ over_levels(theirs("weighted")) }} AS their_weighted
  FROM by_group
  GROUP BY field, code, position, level
),

spread AS (
  -- Where neither side varies, any difference is a separation. The floor makes it a large number, not an infinite one.
  SELECT *, sqrt(greatest(
    (own_square - own_mean * own_mean + their_square - their_mean * their_mean) / 2,
    1e-4 * (own_mean - their_mean) * (own_mean - their_mean), 1e-14
  )) AS deviation
  FROM means
),

standardised AS (
  SELECT field, code, position, level, {{ rounded("abs(own_weighted - their_weighted)") }} AS mismatch,
    CASE WHEN level > 0 AND their_mean = 0 THEN {{ rounded("own_weighted") }} ELSE 0e0 END AS unseen,
    {{ rounded("(own_mean - their_mean) / deviation") }} AS difference_before,
    {{ rounded("(own_weighted - their_weighted) / deviation") }} AS difference_after
  FROM spread
),

-- The two levels of a yes or no are equally far apart. The rarer, which has the higher code, is the one to show.
ranked AS (
  SELECT *,
{% for when in ("before", "after") %}
    row_number() OVER (
      PARTITION BY field, code, position
      ORDER BY {{ d.nearest_whole("abs(difference_%s) * 1e6" % when) }} DESC, level DESC
    ) AS place_{{ when }}{{ "," if loop.first }}
{% endfor %}
  FROM standardised
)

SELECT field, code, position,
{% for when in ("before", "after") %}
  max(CASE WHEN place_{{ when }} = 1 THEN difference_{{ when }} END) AS difference_{{ when }},
  max(CASE WHEN place_{{ when }} = 1 AND {{ is_category }} THEN level END) AS level_{{ when }},
{% endfor %}
  -- For a category: the share of the counterparts that would have to change level to be like the group.
  CASE WHEN {{ is_category }} THEN sum(mismatch) / 2 END AS unmatched_share,
  -- And the share of the group whose level no one in the reference group has.
  CASE WHEN {{ is_category }} THEN sum(unseen) END AS unseen_share
FROM ranked
GROUP BY field, code, position
