{# How much the tree ruled out in the trial. Python sizes the batches by it, and warns of a slow search. #}
SELECT
  (SELECT count(*) FROM {{ t.queries }}) AS queries,
  (SELECT count(*) FROM {{ t.points }}) AS profiles,
  compared, near
FROM (
  SELECT count(*) AS compared, count(CASE WHEN estimate <= reach THEN 1 END) AS near
  FROM (
{% for name in rounds %}
    {{ "UNION ALL " if not loop.first }}SELECT estimate, reach FROM {{ t[name] }}
{% endfor %}
  ) AS pairs
) AS counts
