{# Values that an ordinal's order lacks, and values that the spec names but the data never has. #}
SELECT {{ notice("not_in_order", column="name", found=listed(quoted("written"))) }}
FROM {{ by_frequency(t.titled_levels ~ " WHERE coding = 'rank' AND code = -1", "PARTITION BY field") }}
GROUP BY name

UNION ALL SELECT {{ notice("no_positive_value", "labels", "found", column="name") }}
FROM {{ t.values_found }} WHERE role <> 'protected' AND labels <> '' AND NOT has_named
{% for field in model.fields if field.role != "attribute" and field.labels|length > 1 %}

-- Some of this column's named values occur, and others do not.
UNION ALL SELECT {{ notice("absent_value", "label", "found", column="name") }}
FROM {{ field.labels|map("pprint")|batch(1)|values(numbered=true) }} AS named (place, label)
JOIN {{ t.values_found }} ON field = {{ field.number }} AND has_named
WHERE place NOT IN (SELECT place FROM {{ t.levels }} WHERE field = {{ field.number }} AND place IS NOT NULL)
{% endfor %}
