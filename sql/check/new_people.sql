{# The new rows in the audit's codes and ranges, under ids that none of its individuals has. #}
SELECT place, outcome, lacking_field,{{ " person," if model.person }}
{% if model.id_is_text %}
  -- A stored id never starts with a space.
  {{ d.by_code_point("concat(' ', " ~ d.to_text("place") ~ ")") }} AS id,
{% else %}
  CAST({{ free_below }} - place AS BIGINT) AS id,
{% endif %}
{% for field in model.weighted + model.within %}
{% if field in categories %}
  coalesce(level_{{ field.number }}.code, 0) AS {{ field.slot }},
{% elif field.type == "numeric" %}
  {{ kind_of(field).coding(field, field.slot) }} AS {{ field.slot }},
{% elif field.type == "ordinal" %}
  -- A level that is not in the order is as far from every rank as a missing value is.
  nullif({{ field.slot }}, -1) AS {{ field.slot }},
{% else %}
  {{ field.slot }},
{% endif %}
{% endfor %}
  -- Such a level must differ from the stored missing values too, so the rows that have one get a separate search.
  concat(''{% for a in ordinals_with_missing %}, CASE WHEN {{ a.slot }} = -1 THEN ' {{ a.number }}' ELSE '' END
  {%- endfor %}) AS unranked
FROM {{ t.prepared_rows }} AS new_rows
{% for field in categories %}
LEFT JOIN (
  SELECT written, code FROM {{ t.matched_levels }} WHERE field = {{ field.number }}
) AS level_{{ field.number }} ON level_{{ field.number }}.written = new_rows.written_{{ field.number }}
{% endfor %}
