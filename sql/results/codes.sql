{#
  The numbers and codes that were compared, from which the components are derived on demand. With them is each
  person's truth, and their group in each protected or `by` column, so that the people behind a count can be listed.
#}
SELECT id{% for a in model.attributes %}, {{ a.slot }}{% endfor %}, truth
{% if model.person %}
  , person
{% endif %}
{% if model.sample_weight %}
  , sample_weight
{% endif %}
{% for field in model.within %}
  , {{ field.slot }}
{% endfor %}
{% for a in model.limiting %}
  , {{ a.unclamped }}
{% endfor %}
{% for field in model.protected + model.by %}
  , {{ field.slot }}, names_{{ field.number }}.value AS group_{{ field.number }}
{% endfor %}
FROM {{ t.coded }}
{% for field in model.protected + model.by %}
{% set names = "names_" ~ field.number %}
JOIN {{ t.group_names }} AS {{ names }}
  ON {{ names }}.field = {{ field.number }} AND {{ names }}.code = {{ field.slot }}
{% endfor %}
WHERE reason IS NULL
