{# Attributes that add nothing to the distance, and reference groups that were chosen by their size. #}
{% from "prepare/formulas/text.sql" import quoted %}
SELECT 'notice' AS severity, concat('Attribute ', {{ quoted("attribute") }},
  CASE WHEN missing = individuals THEN ' is missing for everyone' ELSE ' is the same for everyone' END,
  ', so it adds 0.') AS message
FROM {{ t.attributes }}
WHERE missing = individuals OR (missing = 0 AND lowest = highest AND NOT (type = 'nominal' AND lowest = -1))

UNION ALL SELECT 'warning',
  concat('Every value of ', {{ quoted("attribute") }}, ' is at or beyond one end of its range. Check the units.')
FROM {{ t.attributes }}
WHERE type = 'numeric' AND low < high AND lowest = highest AND lowest IN (low, high)
{% for field in model.protected if not field.labels %}

UNION ALL SELECT 'notice', concat('The spec names no privileged value of ', {{ field.title|sql }},
  ', so the largest group is the reference: ', {{ quoted("value") }}, '.')
FROM {{ t.group_names }} WHERE field = {{ field.number }} AND privileged
{% endfor %}
