{# Each value of a new row that lies outside what the audit saw, and how. #}
{% set no_text, no_number = d.null("text"), d.null("double") %}
SELECT place, lacking_field AS field, 'left out' AS kind, {{ no_text }} AS written, {{ no_number }} AS number
FROM {{ t.prepared_rows }} WHERE lacking_field IS NOT NULL
{% for a in model.weighted %}
{% set stored = scales[a.name] %}

{% if not stored.missing %}
UNION ALL SELECT place, {{ a.number }}, 'missing', NULL, NULL
FROM {{ t.prepared_rows }} WHERE {{ kind_of(a).is_missing(a) }} AND lacking_field IS NULL
{% endif %}
{% if a.type == "numeric" and stored.low is none %}
UNION ALL SELECT place, {{ a.number }}, 'unseen', NULL, {{ a.slot }}
FROM {{ t.prepared_rows }} WHERE {{ a.slot }} IS NOT NULL
{% elif a.type == "numeric" %}
UNION ALL SELECT place, {{ a.number }}, 'clamped', NULL, {{ a.slot }}
FROM {{ t.prepared_rows }} WHERE {{ a.slot }} <> {{ kind_of(a).coding(a, a.slot) }}
{% elif a not in categories %}
UNION ALL SELECT place, {{ a.number }}, CASE WHEN {{ a.slot }} = -1 THEN 'unseen' ELSE 'empty level' END,
  {{ "written_%d" % a.number if a.coding else "NULL" }}, {{ a.slot }}
FROM {{ t.prepared_rows }}
WHERE {{ a.slot }} <> 0 AND {{ a.slot }} NOT IN (SELECT code FROM {{ t.levels }} WHERE field = {{ a.number }})
{% endif %}
{% endfor %}
{% for field in categories %}

UNION ALL SELECT place, {{ field.number }}, 'unseen', written_{{ field.number }}, NULL
FROM {{ t.prepared_rows }}
WHERE written_{{ field.number }} IN (
  SELECT written FROM {{ t.matched_levels }} WHERE field = {{ field.number }} AND code = -1
)
{% endfor %}
