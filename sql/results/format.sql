{# A later release may store audits in a way that this one would misread or damage. #}
SELECT 'This database holds audits of format ' || {{ d.to_text("newest") }}
  || ', and this release of icx-sql knows formats up to {{ known }}.'
  || ' Upgrade icx-sql, or use another database.' AS message
FROM (SELECT max(format_version) AS newest FROM {{ audits }}) AS formats WHERE newest > {{ known }}
