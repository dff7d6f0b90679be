{# The rows left out, and why. #}
SELECT source.id, left_out.reason
{% for stored, shown in model.names_beside(["id", "reason"]).items() %}
  , source.{{ stored|name }} AS {{ shown|name }}
{% endfor %}
FROM {{ t.source }} AS source
JOIN (SELECT id, reason FROM {{ t.coded }} WHERE reason IS NOT NULL) AS left_out ON left_out.id = source.id
{{ d.stored_order("source.id") }}
