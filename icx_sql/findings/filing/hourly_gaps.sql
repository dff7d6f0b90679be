{# The statutory gaps in hourly pay. #}
SELECT {{ table.columns|map("name")|join(", ") }}
FROM {{ t.statutory_gaps }} WHERE component IN ('eu_hourly', 'uk_hourly')
{{ d.stored_order(table.order) }}
