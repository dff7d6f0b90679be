{# Stop if the data cannot be audited. #}
SELECT message FROM {{ t.notices }} WHERE severity = 'error'
