{# Each group against similar people in the reference group. #}
SELECT {{ info.columns|join(", ") }}
FROM {{ t.named_gaps }}
WHERE by_field = 0
{{ d.stored_order(info.order) }}
