{# Values that an ordinal's order lacks, and values that the spec names but the data never has. #}
{% from "prepare/formulas/text.sql" import listed, quoted %}
WITH unmatched AS (
  SELECT name, role, labels, written,
    row_number() OVER (PARTITION BY field ORDER BY people DESC, {{ d.by_code_point("written") }}) AS place
  FROM {{ t.titled_levels }}
  WHERE (coding = 'rank' AND code = -1)
    OR (coding <> 'rank' AND labels <> ''
      AND field NOT IN (SELECT field FROM {{ t.titled_levels }} WHERE place IS NOT NULL))
),

lists AS (
  SELECT name, role, labels, {{ listed(quoted("written")) }} AS found FROM unmatched GROUP BY name, role, labels
)

SELECT {{ model.notice("not_in_order", "found", column="name") }}
FROM lists WHERE role = 'attribute'

UNION ALL SELECT {{ model.notice("no_positive_value", "labels", "found", column="name") }}
FROM lists WHERE role NOT IN ('attribute', 'protected')
{% for field in model.fields if field.role != "attribute" and field.labels|length > 1 %}

-- Some of this column's named values occur, and others do not.
UNION ALL SELECT {{ model.notice("absent_value", "label", "found", column=field.name|sql) }}
FROM (VALUES
{% for label in field.labels %}
  ({{ loop.index }}, {{ label|pprint|sql }}){{ "," if not loop.last }}
{% endfor %}
) AS named (place, label)
CROSS JOIN (
  SELECT {{ listed(quoted("written")) }} AS found, max(matched) AS matched
  FROM (
    SELECT written, place AS matched,
      row_number() OVER (ORDER BY people DESC, {{ d.by_code_point("written") }}) AS place
    FROM {{ t.titled_levels }} WHERE field = {{ field.number }}
  ) AS ranked
) AS listed
WHERE matched IS NOT NULL
  AND place NOT IN (SELECT place FROM {{ t.titled_levels }} WHERE field = {{ field.number }} AND place IS NOT NULL)
{% endfor %}
