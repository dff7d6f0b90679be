{#
  Format 1 stored no one's stratum, group or truth, so each spelling is read here as that run read it. Its situation
  tests pooled everyone outside the reference group, so a protected column's code says only which side one is on.
#}
{% set fields = model.within + model.protected + ([model.truth] if model.truth else []) %}
SELECT own.id
{% for field in model.within %}
  , coalesce(read_{{ field.number }}.code, 0) AS {{ field.slot }}
{% endfor %}
{% for field in model.protected %}
  , CASE WHEN group_{{ field.number }}.privileged THEN 1 ELSE 2 END AS {{ field.slot }}
  , coalesce(group_{{ field.number }}.value, '(missing)') AS group_{{ field.number }}
{% endfor %}
{% if model.truth %}
{% set truth = "read_%d.folded" % model.truth.number %}
  , CASE
{% for declared in model.declared if declared[0] == model.truth.number %}
    WHEN {{ label(truth) }} = {{ label(folded(declared[2]|sql)) }} THEN 1
{% endfor %}
    WHEN NOT {{ is_marker(truth) }} THEN 0
  END AS truth
{% else %}
  , {{ d.null("integer") }} AS truth
{% endif %}
FROM {{ r.individuals }} AS own
{% for field in fields %}
LEFT JOIN (
  SELECT written, folded, dense_rank() OVER (ORDER BY folded) AS code
  FROM (
    SELECT written, {{ folded("written") }} AS folded
    FROM (SELECT DISTINCT {{ stored_text(field, "own.") }} AS written FROM {{ r.individuals }} AS own) AS spellings
  ) AS spellings
  WHERE folded IS NOT NULL
) AS read_{{ field.number }} ON read_{{ field.number }}.written = {{ stored_text(field, "own.") }}
{% endfor %}
{% for field in model.protected %}
LEFT JOIN (
  SELECT {{ folded("value") }} AS folded, min(value) AS value, max(CAST(privileged AS INTEGER)) = 1 AS privileged
  FROM {{ r.groups }} WHERE attribute = {{ field.name|sql }} AND NOT is_intersection GROUP BY 1
) AS group_{{ field.number }} ON group_{{ field.number }}.folded = read_{{ field.number }}.folded
{% endfor %}
