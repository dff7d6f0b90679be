{#
  Everyone in the cell of each gap that leaves a group worse off. The gap shrinks by the sum of `share` × the rise in y:
  shares add up to 1 on the side that is worse off, and to -1 on the other. `difference` is how far someone's y is from
  what such a person gets there on the better side. It does not depend on their own group.
#}
{% set strata = (model.within + scorecard.small_levels)|map(attribute="slot")|list %}
{% macro on_strata(side) -%}
{% for key in ("field", "code", "by_field", "by_code") %}{{ side }}.{{ key }} = gaps.{{ key }} AND {% endfor %}TRUE
  {{ and_same_stratum(strata, side, "people") }}
{%- endmacro %}
WITH signed AS (
  SELECT *, CASE WHEN verdict = 'worse' THEN -1 ELSE 1 END AS way,
{% if model.category and model.category.name not in (model.unprotected + model.within)|map(attribute="name") %}
{% set in_category = "CASE WHEN by_field = %d AND gap_in_y IS NOT NULL THEN compared END" % model.category.number %}
    -- The attributes do not allow for the category. No raise is due for who works in which, only for gaps within them.
    {{ stable_sum(in_category ~ " * gap_in_y", " OVER (PARTITION BY field, code)") }}
      / sum({{ in_category }}) OVER (PARTITION BY field, code) AS within_categories
{% else %}
    {{ d.null("double") }} AS within_categories
{% endif %}
  FROM {{ t.named_gaps }}
),

-- A gap in one place echoes in every other breakdown, diluted. So it lies in the breakdown whose squares are largest.
worse AS (
  SELECT *, by_field = 0 AND coalesce(way * within_categories < way * gap_in_y, FALSE) AS is_lessened,
    {{ stable_sum("compared * gap_in_y * gap_in_y", " OVER (PARTITION BY by_field)") }} AS squares
  FROM signed WHERE worse_off IS NOT NULL
),

gaps AS (
  SELECT row_number() OVER (ORDER BY field, code, by_field, by_code) AS gap,
    dense_rank() OVER (ORDER BY by_field = 0, squares DESC, by_field) AS turn,
    field, code, by_field, by_code, way, way < 0 AS members_are_worse, compared AS size, margin_in_y, is_lessened,
    way * CASE WHEN is_lessened THEN within_categories ELSE gap_in_y END AS needed
  FROM worse
)

SELECT gap, turn, gaps.field, needed, size, people.id,
  -- After the first turn, a gap is mostly an echo. What is left of it counts only if it is beyond chance.
  CASE WHEN turn > 1 OR is_lessened THEN margin_in_y ELSE 0e0 END AS margin,
{% if model.category %}
  -- The whole table's gap lies only in the categories whose own gap, however unsure, is the same way.
  gaps.by_field > 0 OR coalesce(category.gap_in_y * gaps.way > 0, FALSE) AS may_rise,
{% else %}
  TRUE AS may_rise,
{% endif %}
  coalesce(CASE WHEN own.is_member = members_are_worse THEN 1 ELSE -1 END * weight * own.factor / own.compared, 0e0)
    AS share,
  (people.y - better.stratum_mean) * {{ scorecard.unit|sql }} - {{ y_of("expected", model.scale) }} AS difference
FROM gaps
JOIN ({{ in_cells(t.model_inputs, model.by) }}) AS people
  ON people.by_field = gaps.by_field AND people.by_code = gaps.by_code
JOIN {{ t.expected }} AS expected ON expected.id = people.id
JOIN {{ t.strata }} AS better ON {{ on_strata("better") }} AND better.is_member <> members_are_worse
{% if model.category %}
LEFT JOIN (SELECT field, code, by_field, by_code, gap_in_y FROM {{ t.named_gaps }}) AS category
  ON category.field = gaps.field AND category.code = gaps.code
  AND category.by_field = {{ model.category.number }} AND category.by_code = people.{{ model.category.slot }}
{% endif %}
LEFT JOIN {{ t.weights }} AS weights ON weights.field = gaps.field AND weights.code = gaps.code
  AND weights.id = people.id
LEFT JOIN {{ t.strata }} AS own ON {{ on_strata("own") }} AND own.is_member = weights.is_member
