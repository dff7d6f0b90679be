{#
  How well each attribute tells the outcome and each protected column, and how well they tell it: Goodman and
  Kruskal's tau, from 0 for no better than chance to 1 for without fail. No one is compared with themselves,
  so a column does not score highly just by having many values.
#}
{# Of the people who differ on one side by chance, the share who no longer do among those equal on the other. #}
{% macro tau(in_given, in_guessed) -%}
{% set by_chance %}1e0 * (total - {{ in_guessed }}) / (total - 1){% endset %}
{% set among_equals %}1e0 * ({{ in_given }} - people) / ({{ in_given }} - 1){% endset %}
CASE WHEN sum(people * {{ by_chance }}) < 8 THEN 0
    ELSE 1 - sum(people * CASE WHEN {{ in_given }} > 1 THEN {{ among_equals }} ELSE {{ by_chance }} END)
      / nullif(sum(people * {{ by_chance }}), 0)
  END
{%- endmacro %}
WITH binned AS (
  -- Numbers go into at most 100 bins of at least five people. A missing number has a bin of its own.
  SELECT combinations.*,
    CASE WHEN scaled THEN coalesce(floor(below / greatest(5e0, present / 100e0)), -1) ELSE combinations.value END AS bin
  FROM {{ t.combinations }} AS combinations
  JOIN {{ t.named }} AS named ON named.field = combinations.field
  LEFT JOIN {{ t.ranked }} AS ranked ON ranked.field = combinations.field AND ranked.value = combinations.value
),

classed AS (
  SELECT field, {{ model.outcome.number }} AS target, bin, outcome_class AS class, people FROM binned
{% for column in model.protected %}
  UNION ALL SELECT field, {{ column.number }}, bin, {{ column.slot }}, people FROM binned
  WHERE {{ column.slot }} IN (SELECT code FROM {{ t.group_names }} WHERE field = {{ column.number }} AND known)
{% endfor %}
),

margins AS (
  SELECT field, target, people,
    sum(people) OVER (PARTITION BY field, target, bin) AS in_bin,
    sum(people) OVER (PARTITION BY field, target, class) AS in_class,
    sum(people) OVER (PARTITION BY field, target) AS total
  FROM (
    SELECT field, target, bin, class, CAST(sum(people) AS BIGINT) AS people
    FROM classed GROUP BY field, target, bin, class
  ) AS crossed
)

SELECT field, target,
  {{ tau("in_bin", "in_class") }} AS tells,
  {{ tau("in_class", "in_bin") }} AS is_told,
  bool_or(10 * people >= 9 * in_class) AS has_marker
FROM margins
WHERE total >= {{ enough_rows }}
GROUP BY field, target
