{# The descent as a table of its own, for an engine that would repeat it wherever it is read. #}
WITH queries AS (SELECT * FROM {{ t.points }} WHERE is_query = 1 AND {{ in_batch }}),
{% include "2_search/5_descent.sql" %}

SELECT * FROM near
