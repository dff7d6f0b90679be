{# Of the first turn's candidates, those within reach. #}
SELECT * FROM {{ t[compared] }} WHERE estimate <= reach
