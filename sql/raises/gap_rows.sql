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
WITH sized AS (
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

gaps AS (
  SELECT row_number() OVER (ORDER BY field, code, by_field, by_code) AS gap, field, code, by_field, by_code,
    way < 0 AS members_are_worse, compared AS size, margin_in_y AS margin,
    CASE WHEN by_field <> {{ model.category.number if model.category else 0 }}
      AND way * within_categories < way * gap_in_y THEN way * within_categories ELSE way * gap_in_y END AS needed
  FROM sized
  WHERE worse_off IS NOT NULL
)

SELECT gap, gaps.field, gaps.by_field, needed, margin, size, people.id,
  coalesce(CASE WHEN own.is_member = members_are_worse THEN 1 ELSE -1 END * weight * own.factor / own.compared, 0e0)
    AS share,
  (people.y - better.stratum_mean) * {{ scorecard.unit|sql }} - {{ y_of("expected", model.scale) }} AS difference
FROM gaps
JOIN ({{ in_cells(t.model_inputs, model.by) }}) AS people
  ON people.by_field = gaps.by_field AND people.by_code = gaps.by_code
JOIN {{ t.expected }} AS expected ON expected.id = people.id
JOIN {{ t.strata }} AS better ON {{ on_strata("better") }} AND better.is_member <> members_are_worse
LEFT JOIN {{ t.weights }} AS weights ON weights.field = gaps.field AND weights.code = gaps.code
  AND weights.id = people.id
LEFT JOIN {{ t.strata }} AS own ON {{ on_strata("own") }} AND own.is_member = weights.is_member
