{# The prepared new rows. Numbers are not yet clamped, and categories keep their text, to get the audit's codes. #}
SELECT coded.id AS place,
{% if model.scale.is_amount %}
  CASE WHEN {{ "coded.amount > 0" if model.scale.is_relative else "TRUE" }} THEN coded.amount END AS outcome,
{% else %}
  coded.outcome,
{% endif %}
{% if model.person %}
  coded.person,
{% endif %}
{% for field in model.attributes + model.within %}
  coded.{{ field.slot }},
{% endfor %}
{% for field in model.attributes + model.within + [model.outcome] if field.coding %}
  source.written_{{ field.number }},
{% endfor %}
  CASE WHEN FALSE THEN 0
{% for field in model.required %}
    WHEN {{ kind_of(field).is_missing(field) }} THEN {{ field.number }}
{% endfor %}
  END AS lacking_field,
  infinite_field
FROM {{ t.coded }} AS coded
JOIN (
  SELECT id
{% for field in model.labelled %}
    , {{ stored_text(field) }} AS written_{{ field.number }}
{% endfor %}
  FROM {{ t.source }}
) AS source ON source.id = coded.id
