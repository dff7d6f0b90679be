{# The tallies once for each protected column, and once for each pair of them, under the group's name. #}
{% set tallied -%}
outcome, truth, consistency, people{{ ", weight" if model.sample_weight }}{{ ", person, lone_id" if model.person }}
{%- endset %}
{% call(column) union_over(model.protected) %}
SELECT {{ d.to_text(column.name|sql) }} AS attribute, value,
  FALSE AS is_intersection, privileged, known, {{ tallied }}
FROM {{ t.tallies }}
JOIN {{ t.group_names }} ON field = {{ column.number }} AND code = {{ column.slot }}
{% endcall %}
{% for first, second in model.intersections %}

UNION ALL SELECT concat({{ first.name|sql }}, ' × ', {{ second.name|sql }}), concat(a.value, ' × ', b.value),
  TRUE, a.privileged AND b.privileged, a.known AND b.known, {{ tallied }}
FROM {{ t.tallies }}
JOIN {{ t.group_names }} AS a ON a.field = {{ first.number }} AND a.code = {{ first.slot }}
JOIN {{ t.group_names }} AS b ON b.field = {{ second.number }} AND b.code = {{ second.slot }}
{% endfor %}
