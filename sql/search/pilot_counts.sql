{# How many pairs the pilot compared. From this Python sizes the batches, and warns of a slow search. #}
SELECT
  (SELECT count(*) FROM {{ t.queries }}) AS queries,
  (SELECT count(*) FROM {{ t.points }}) AS profiles,
  compared, within_reach
FROM (
  SELECT count(*) AS compared, count(CASE WHEN estimate <= reach THEN 1 END) AS within_reach
  FROM (
{% call(name) union_over(pair_lists) %}
    SELECT estimate, reach FROM {{ t[name] }}
{% endcall %}
  ) AS pairs
) AS counts
