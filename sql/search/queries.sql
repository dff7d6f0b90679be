{# The queries of one batch. #}
SELECT * FROM {{ t.points }} WHERE is_query = 1 AND {{ in_batch }}
