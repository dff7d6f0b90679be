{# A search finds, for each query, the nearest candidates. An audit's own search has everyone as both. #}
SELECT *, CASE WHEN {{ search.queries }} THEN 1 ELSE 0 END AS is_query, CASE WHEN {{ search.candidates }} THEN 1 ELSE 0 END AS is_candidate
    FROM {{ t.coded }} WHERE reason IS NULL{% if not search.everyone %} AND ({{ search.queries }} OR {{ search.candidates }}){% endif %}
