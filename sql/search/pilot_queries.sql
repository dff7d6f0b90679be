{# The pilot is a trial of the search on a few queries. These are taken from all along the sort order. #}
SELECT * FROM {{ t.points }} WHERE is_query = 1 AND profile % {{ layout.pilot_stride }} = 1
