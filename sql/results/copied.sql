{# A table of the method, stored as it is. #}
SELECT * FROM {{ t[relation] }}
{{ d.stored_order(table.order) }}
