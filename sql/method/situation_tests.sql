{#
  Situation testing. People with a negative outcome have been scored against each side of each protected
  column. For them, consistency is the neighbours' rate of negative outcomes.
#}
WITH paired AS (
{% call(test) union_over(situation_tests) %}
  SELECT {{ d.to_text(test.column.name|sql) }} AS attribute, value, own.id,
    privileged, own.consistency AS own_rate, own.neighbour_count AS own_neighbours,
    other.consistency AS other_rate, other.neighbour_count AS other_neighbours
  FROM {{ t[test.own.prefix ~ "scores"] }} AS own
  JOIN {{ t[test.other.prefix ~ "scores"] }} AS other ON other.id = own.id
  JOIN {{ t.coded }} AS coded ON coded.id = own.id
  JOIN {{ t.group_names }} ON field = {{ test.column.number }} AND code = coded.{{ test.column.slot }}
{% endcall %}
),

rated AS (
  SELECT attribute, value, id, privileged, own_neighbours, other_neighbours,
    {{ wilson("ours", "own_rate", "own_neighbours") }},
    {{ wilson("theirs", "other_rate", "other_neighbours") }}
  FROM paired
),

bounded AS (
  SELECT *, {{ difference_of("difference", "ours", "theirs") }} FROM rated
)

SELECT *, difference_low AS ci_low, difference_high AS ci_high, coalesce(difference_low > 0, FALSE) AS significant
FROM bounded
