{# A trial of the descent on a few queries, to learn how much the tree rules out. #}
{% set in_batch = "run IN (SELECT run FROM queries)" %}
WITH queries AS {{ d.materialized }}(SELECT * FROM {{ t.points }} WHERE is_query = 1 AND profile % {{ stride }} = 1),
{% include "2_search/5_descent.sql" %}

SELECT (SELECT count(*) FROM queries) AS queries, (SELECT count(*) FROM {{ t.points }}) AS profiles, compared, near
FROM (SELECT count(*) AS compared, count(CASE WHEN estimate <= reach THEN 1 END) AS near FROM compared) AS counts
