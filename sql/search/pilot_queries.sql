{# A few queries from all along the sort order, for a trial of the descent. #}
SELECT * FROM {{ t.points }} WHERE is_query = 1 AND profile % {{ layout.pilot_stride }} = 1
