{# The share of each group's refused people who have a comparator, beside that of the reference group. #}
{% from "method/formulas/intervals.sql" import difference_high, difference_low, wilson %}
{% from "method/formulas/sums.sql" import ratio, tally %}
WITH people AS (
{% for comparison in comparisons %}
  SELECT {{ d.to_text(comparison.name|sql) }} AS attribute,
{% if comparison.column %}
    own.value, own.privileged,
{% else %}
    {{ d.null("text") }} AS value, FALSE AS privileged,
{% endif %}
    {{ comparison.refused }} AS is_refused, nearest.id IS NOT NULL AS has_comparator
  FROM {{ t.coded }} AS coded
{% if comparison.column %}
  JOIN {{ t.group_names }} AS own
    ON own.field = {{ comparison.column.number }} AND own.code = coded.{{ comparison.column.slot }} AND own.known
{% endif %}
  LEFT JOIN (SELECT id FROM {{ t[comparison.search.prefix ~ "neighbours"] }} WHERE rank = 1) AS nearest
    ON nearest.id = coded.id
  WHERE reason IS NULL
  {{ "UNION ALL" if not loop.last }}
{% endfor %}
),

counted AS (
  SELECT attribute, value, privileged,
    {{ tally("is_refused") }} AS refused,
    {{ tally("has_comparator") }} AS with_comparator
  FROM people
  GROUP BY attribute, value, privileged
),

own AS (
  SELECT *, {{ wilson("share", ratio("with_comparator", "refused"), "refused") }} FROM counted
),

reference AS (
  SELECT attribute, {{ wilson("share", ratio("sum(with_comparator)", "sum(refused)"), "sum(refused)") }}
  FROM counted
  WHERE privileged
  GROUP BY attribute
)

SELECT own.attribute, value, privileged AS is_reference, refused, with_comparator, own.share,
  own.share - reference.share AS difference,
  {{ difference_low("own.share", "reference.share") }} AS difference_low,
  {{ difference_high("own.share", "reference.share") }} AS difference_high
FROM own
LEFT JOIN reference ON reference.attribute = own.attribute AND NOT own.privileged
