{# The way from the rows of the source to those that were audited. A row counts at the first step that removes it. #}
WITH steps AS (
  SELECT 0 AS turn, 'source' AS stage, {{ d.null("text") }} AS column_name, 'rows in the source' AS description,
    CAST(0 AS BIGINT) AS removed
{% for c in where.conditions %}

  UNION ALL SELECT {{ c.number }}, 'where', {{ c.name|sql }}, {{ c.description|sql }}, {{ c.removed_earlier }}
{% if not c.is_settled %}
    + coalesce(CAST(sum(people) AS BIGINT), 0) FROM {{ t.filter_counts }} WHERE first_failed = {{ c.number }}
{% endif %}
{% endfor %}

  UNION ALL SELECT turn, 'excluded', column_name, reasons.reason, removed
  FROM (VALUES
{% for _, field, reason in model.exclusions %}
    ({{ where.conditions|length + loop.index }}, {{ field.name|sql }}, {{ reason|sql }}){{ "," if not loop.last }}
{% endfor %}
  ) AS reasons (turn, column_name, reason)
  JOIN (SELECT reason, count(*) AS removed FROM {{ t.coded }} GROUP BY reason) AS counts
    ON counts.reason = reasons.reason
)

SELECT CAST(row_number() OVER (ORDER BY turn) AS BIGINT) AS position,
  {{ d.to_text("stage") }} AS stage, column_name, {{ d.to_text("description") }} AS description, removed,
  CAST(source_rows - sum(removed) OVER (ORDER BY turn) AS BIGINT) AS remaining
FROM steps CROSS JOIN (SELECT source_rows FROM {{ t.record }}) AS whole
{{ d.stored_order("turn") }}
