{# The rows left out, and why. #}
SELECT id, reason FROM {{ t.coded }} WHERE reason IS NOT NULL
{{ d.stored_order("id") }}
