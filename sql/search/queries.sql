{# The points whose neighbours this batch finds. #}
SELECT * FROM {{ t.points }} WHERE is_query = 1 AND {{ in_batch }}
