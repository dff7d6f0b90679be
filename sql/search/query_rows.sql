{# The rows whose neighbours this batch finds. #}
SELECT * FROM {{ t.members }} WHERE is_query = 1 AND {{ in_batch }}
