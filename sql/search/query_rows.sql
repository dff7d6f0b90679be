{# The people whose neighbours this batch has found. #}
SELECT * FROM {{ t.members }} WHERE is_query = 1 AND {{ in_batch }}
