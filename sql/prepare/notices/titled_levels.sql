{# The levels, each beside its column's name. #}
SELECT levels.*, fields.name, fields.role, fields.coding, fields.labels
FROM {{ t.levels }} AS levels
JOIN {{ t.fields }} AS fields ON fields.field = levels.field
