{# The levels, each beside its column's title. #}
SELECT levels.*, fields.title, fields.role, fields.coding, fields.labels
FROM {{ t.levels }} AS levels
JOIN {{ t.fields }} AS fields ON fields.field = levels.field
