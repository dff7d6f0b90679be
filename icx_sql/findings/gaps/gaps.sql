{# Each group against similar people in the reference group. #}
SELECT {{ table.columns|join(", ") }}
FROM (SELECT *, {{ d.to_text("weighted counterparts"|sql) }} AS method FROM {{ t.named_gaps }}) AS gaps
WHERE by_field = 0
{{ d.stored_order(table.order) }}
