{# Stop if the data cannot be audited. #}
SELECT * FROM {{ t.notices }} WHERE severity = 'error'
