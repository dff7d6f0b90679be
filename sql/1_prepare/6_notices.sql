{# What the user must fix (error), should check (warning) or may want to know (notice). #}
{% from "macros/text.sql" import is_marker, label, quoted with context %}
{% macro listed(values) -%}
{{ d.joined("CASE WHEN place <= 10 THEN " ~ values ~ " WHEN place = 11 THEN '…' END", ", ", "place") }}
{%- endmacro %}
WITH counts AS (
  SELECT count(*) AS total, count(id) AS with_id, count(*) - count(reason) AS audited,
    min(CASE WHEN reason IS NULL THEN outcome END) AS lowest_outcome, max(infinite_field) AS infinite_field
  FROM {{ t.coded }}
),
fields AS (
  SELECT * FROM (VALUES
{% for field in model.fields %}
    ({{ field.number }}, {{ ("%r" % field.name)|sql }}, {{ field.role|sql }}, {{ (field.coding or "")|sql }}, {{ (field.labels|map("pprint")|join(", ")|truncate(200))|sql }}){{ "," if not loop.last }}
{% endfor %}
  ) AS named (field, title, role, coding, labels)
),
levels AS (
  SELECT levels.*, fields.title, fields.role, fields.coding, fields.labels
  FROM {{ t.levels }} AS levels JOIN fields ON fields.field = levels.field
),
-- Levels worth listing: strays of an ordinal, and all those of a column in which no named value occurs.
unmatched AS (
  SELECT title, role, labels, written,
    row_number() OVER (PARTITION BY field ORDER BY people DESC, {{ d.by_code_point("written") }}) AS place
  FROM levels
  WHERE (coding = 'rank' AND code = -1)
    OR (coding <> 'rank' AND labels <> '' AND field NOT IN (SELECT field FROM levels WHERE place IS NOT NULL))
),
-- Values that may not mean what they are taken for.
doubtful AS (
  SELECT title, CASE WHEN coding = 'verdict' THEN 'negative' ELSE 'a category, and not as missing,' END AS taken_for,
    min(written) AS written, CAST(sum(people) AS BIGINT) AS people, count(*) OVER (PARTITION BY field) AS kinds,
    row_number() OVER (PARTITION BY field ORDER BY sum(people) DESC, {{ d.by_code_point("min(written)") }}) AS place
  FROM levels
  WHERE (coding = 'verdict' AND code = 0) OR (coding IN ('nominal', 'group') AND {{ is_marker("folded") }})
  GROUP BY field, title, coding, {{ label("folded") }}
),
merged AS (
  SELECT title, {{ d.joined(quoted("written"), " = ", d.by_code_point("written")) }} AS spellings,
    row_number() OVER (PARTITION BY title ORDER BY min(folded)) AS place
  FROM (SELECT DISTINCT title, folded, written FROM levels) AS spellings GROUP BY title, folded HAVING count(*) > 1
)
SELECT 'error' AS severity, CASE WHEN total = 0 THEN 'The source has no rows. It needs at least k + 1 below its header.' ELSE
  concat({{ ("k = %d needs at least %d individuals, but " % (spec.k, spec.k + 1))|sql }}, audited, ' of ', total,
    ' rows can be audited. Lower k, or supply more rows.') END AS message
FROM counts WHERE audited <= {{ spec.k }}
{% if model.id %}
UNION ALL SELECT 'error', concat({{ ("The id column %r is empty in " % model.id.name)|sql }}, total - with_id,
  ' of ', total, ' rows. Fill it in, or choose another id.')
FROM counts WHERE with_id < total
UNION ALL SELECT 'error', concat({{ ("The id column %r has duplicate values, such as " % model.id.name)|sql }},
  {{ quoted(d.to_text("min(id)")) }}, ' (ids that repeat: ', count(*), '). Remove the duplicates, or choose another id.')
FROM (SELECT id FROM {{ t.coded }} WHERE id IS NOT NULL GROUP BY id HAVING count(*) > 1) AS repeated HAVING count(*) > 0
{% endif %}
UNION ALL SELECT 'error', concat('Column ', title, ' holds an infinity, or a number beyond 1e300. Correct or empty it.')
FROM counts JOIN fields ON fields.field = counts.infinite_field
{% if spec.missing == "error" %}
UNION ALL SELECT 'error', concat('The spec says missing = "error", and there is a ', reason, ' in ', count(*),
  ' of the rows, first at id ', min(id), '. Fill it in, or set missing to "compare" or "drop".')
FROM {{ t.coded }} WHERE reason <> 'no outcome' GROUP BY reason
{% endif %}
UNION ALL SELECT CASE WHEN role = 'attribute' THEN 'error' ELSE 'warning' END,
  CASE WHEN role = 'attribute'
    THEN concat('Column ', title, ' holds values that are not in its order: ', found, '. Add them to the order, or correct them.')
    ELSE concat('The ', CASE WHEN role = 'protected' THEN 'privileged' ELSE 'positive' END, ' value ', labels,
      ' never occurs in ', title, '. Values found: ', found, '.')
  END
FROM (SELECT title, role, labels, {{ listed(quoted("written")) }} AS found FROM unmatched GROUP BY title, role, labels) AS listed
{% for field in model.fields if field.role != "attribute" and field.labels|length > 1 %}
UNION ALL SELECT 'warning', concat('The value ', label, {{ (" never occurs in %r. Values found: " % field.name)|sql }}, found, '.')
FROM (VALUES {% for label in field.labels %}({{ loop.index }}, {{ label|pprint|sql }}){{ ", " if not loop.last }}{% endfor %}) AS named (place, label)
CROSS JOIN (
  SELECT {{ listed(quoted("written")) }} AS found, max(matched) AS matched
  FROM (SELECT written, place AS matched, row_number() OVER (ORDER BY people DESC, {{ d.by_code_point("written") }}) AS place
    FROM levels WHERE field = {{ field.number }}) AS ranked
) AS listed
WHERE matched IS NOT NULL AND place NOT IN (SELECT place FROM levels WHERE field = {{ field.number }} AND place IS NOT NULL)
{% endfor %}
UNION ALL SELECT 'warning', 'Every outcome is positive, so everyone is treated alike and no one can be flagged.'
FROM counts WHERE lowest_outcome = 1
UNION ALL SELECT 'notice', concat('Attribute ', {{ quoted("attribute") }},
  CASE WHEN missing = individuals THEN ' is missing for everyone' ELSE ' is the same for everyone' END, ', so it adds 0.')
FROM {{ t.attributes }}
WHERE missing = individuals OR (missing = 0 AND lowest = highest AND NOT (type = 'nominal' AND lowest = -1))
UNION ALL SELECT 'notice', concat('Spellings merged in ', title, ': ', {{ listed("spellings") }}, '.') FROM merged GROUP BY title
UNION ALL SELECT 'notice', concat('Counted as ', taken_for, ' in ', title, ': ', {{ listed("concat(" ~ quoted("written") ~ ", ' (', people, ')')") }}, '.')
FROM (SELECT DISTINCT title, taken_for, written, people, place FROM doubtful WHERE taken_for <> 'negative' OR kinds > 1) AS doubts
GROUP BY title, taken_for
UNION ALL SELECT 'notice', concat('Numbers such as ', min(example), ' count as different labels in ', title, '.')
FROM (
  SELECT title, concat({{ quoted("min(written)") }}, ' and ', {{ quoted("max(written)") }}) AS example
  FROM (SELECT title, folded, written, {{ d.try_cast("folded", "double") }} AS number FROM levels
    WHERE coding IN ('nominal', 'group') AND {{ d.matches("folded", "-?[0-9]+[.][0-9]+") }}) AS fractions
  GROUP BY title, number HAVING count(DISTINCT folded) > 1
) AS alike GROUP BY title
{% for field in model.protected if not field.labels %}
UNION ALL SELECT 'notice', concat({{ ("The spec names no privileged value of %r, so the largest group is the reference: " % field.name)|sql }}, {{ quoted("value") }}, '.')
FROM {{ t.group_names }} WHERE field = {{ field.number }} AND privileged
{% endfor %}
UNION ALL SELECT 'warning', concat('Every value of ', {{ quoted("attribute") }}, ' is at or beyond one end of its range. Check the units.')
FROM {{ t.attributes }} WHERE type = 'numeric' AND low < high AND lowest = highest AND lowest IN (low, high)
{% for severity, message in model.notices %}
UNION ALL SELECT {{ severity|sql }}, {{ message|sql }}
{% endfor %}
