{#
  The rows behind each balance, with their weight before and after. Everyone is there once as they are, the reference
  group under code 0. Then those who are compared are there for each group, with their weight in its gap.
#}
{% from "verdict/formulas/cells.sql" import stratum %}
{% set slots = model.unprotected|map(attribute="slot")|join(", ") %}
{% for column in model.protected %}
SELECT field, CASE WHEN privileged THEN 0 ELSE code END AS code, NOT privileged AS is_member,
  TRUE AS is_raw, sample_weight / {{ scorecard.weight_unit|sql }} AS weight, {{ slots }}
FROM {{ t.model_inputs }}
JOIN {{ t.group_names }} ON field = {{ column.number }} AND code = {{ column.slot }} AND known
UNION ALL
{% endfor %}
SELECT field, code, is_member, FALSE, weight * factor, {{ slots }}
FROM (SELECT 0 AS by_field, 0 AS by_code, everyone.* FROM {{ t.weights }} AS everyone) AS weights
JOIN {{ t.strata }} AS strata USING ({{ stratum(model, scorecard) }})
JOIN (SELECT id, {{ slots }} FROM {{ t.model_inputs }}) AS inputs USING (id)
