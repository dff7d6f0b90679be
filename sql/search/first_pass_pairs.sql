{# The pairs of the first pass that are within reach. #}
SELECT * FROM {{ t[pairs] }} WHERE estimate <= reach
