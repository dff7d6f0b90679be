{# Format 1 had no `[where]`, so its funnel follows from the rows that it left out. #}
SELECT CAST(row_number() OVER (ORDER BY turn, description) AS BIGINT) AS position,
  stage, {{ d.null("text") }} AS column_name, description, removed,
  CAST({{ source_rows }} - sum(removed) OVER (ORDER BY turn, description) AS BIGINT) AS remaining
FROM (
  SELECT 0 AS turn, {{ d.to_text("'source'") }} AS stage, {{ d.to_text("'rows in the source'") }} AS description,
    CAST(0 AS BIGINT) AS removed
  UNION ALL SELECT 1, 'excluded', reason, count(*) FROM {{ r.excluded }} GROUP BY reason
) AS steps
