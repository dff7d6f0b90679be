{# Each group against similar people in the reference group. #}
SELECT {{ table.columns|reject("eq", "method")|join(", ") }}, {{ d.to_text("weighted counterparts"|sql) }} AS method
FROM {{ t.named_gaps }}
WHERE by_field = 0
{{ d.stored_order(table.order) }}
