{# Merge the people who have the same attributes into one row, so that duplicates cost nothing. #}
{% set columns = (search.columns + ["person"] if search.has_persons else search.columns)|join(", ") %}
SELECT {{ columns }},
  max(is_query) AS is_query,
  CAST(sum(is_candidate) AS BIGINT) AS people,
  CAST(sum(is_candidate * outcome) AS {{ total_type(model.scale) }}) AS total,
  min(CASE WHEN is_candidate = 1 THEN id END) AS first_id,
  min(CASE WHEN is_candidate = 1 AND outcome = 1 THEN id END) AS first_positive,
  min(CASE WHEN is_candidate = 1 AND outcome = 0 THEN id END) AS first_negative
FROM {{ t.people }}
GROUP BY {{ columns }}
