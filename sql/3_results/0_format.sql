{# A later release may store audits in a way that this one would misread or damage. #}
SELECT concat('This database holds audits of format ', max(format_version),
  ', and this release of icx-sql knows formats up to {{ known }}. Upgrade icx-sql, or use another database.') AS message
FROM {{ audits }} HAVING max(format_version) > {{ known }}
