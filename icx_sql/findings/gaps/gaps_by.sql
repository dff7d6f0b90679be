{# Each gap, among the group's members with each value of a `by` column. #}
SELECT {{ table.columns|join(", ") }}
FROM {{ t.named_gaps }}
WHERE by_field > 0
{{ d.stored_order(table.order) }}
