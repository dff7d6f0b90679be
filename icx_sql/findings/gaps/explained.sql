{# Each raw gap, split by attribute. The parts and the gap add up to the raw gap. #}
SELECT {{ table.columns|join(", ") }}
FROM {{ t.parts }}
WHERE by_column IS {{ "NOT NULL" if "by_column" in table.columns else "NULL" }}
{{ d.stored_order(table.order) }}
