{# The audited rows, copied so that the audit stays true when the source changes. #}
SELECT source.id
{% for stored in model.stored %}
  , source.{{ stored|name }}
{% endfor %}
FROM {{ t.source }} AS source
LEFT JOIN {{ r.excluded }} AS left_out ON left_out.id = source.id
WHERE left_out.id IS NULL
