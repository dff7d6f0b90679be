{# The attributes as they were used. #}
SELECT position, attribute, type, weight, low, high, span, missing FROM {{ t.attributes }}
{{ d.stored_order("position") }}
