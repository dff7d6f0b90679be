{# Values in `negative`, `groups` or `unknown` that never occur, and values that no list or band takes. #}
{% from "prepare/formulas/text.sql" import listed, quoted %}
WITH found AS (
  SELECT field, name, {{ listed(quoted("written")) }} AS found
  FROM (
    SELECT field, name, written,
      row_number() OVER (PARTITION BY field ORDER BY people DESC, {{ d.by_code_point("written") }}) AS place
    FROM {{ t.titled_levels }} WHERE role IN ('outcome', 'truth', 'protected')
  ) AS ranked
  GROUP BY field, name
),

named AS (
  SELECT named.field, named.under, label, min(position) AS position, count(levels.field) > 0 AS occurs
  FROM (VALUES
{% for number, under, label, key in model.expected_values %}
    ({{ loop.index }}, {{ number }}, {{ under|sql }}, {{ label|pprint|sql }}, {{ key|sql }}),
{% endfor %}
    (0, 0, '', '', '')
  ) AS named (position, field, under, label, listed_key)
  LEFT JOIN {{ t.titled_levels }} AS levels ON levels.field = named.field AND levels.listed_key = named.listed_key
  GROUP BY named.field, named.under, label
),

absent AS (
  SELECT field, under, {{ listed("label") }} AS labels
  FROM (
    SELECT *, row_number() OVER (PARTITION BY field, under ORDER BY position) AS place FROM named WHERE NOT occurs
  ) AS ranked
  GROUP BY field, under
),

untaken AS (
  SELECT field, name, coding, {{ listed("counted") }} AS counted
  FROM (
    SELECT field, name, coding, concat({{ quoted("written") }}, ' (', people, ')') AS counted,
      row_number() OVER (PARTITION BY field ORDER BY people DESC, {{ d.by_code_point("written") }}) AS place
    FROM {{ t.titled_levels }}
    WHERE (coding = 'verdict' AND code = -1)
{% for field in model.banded %}
      OR (field = {{ field.number }} AND group_name IS NULL)
{% endfor %}
  ) AS ranked
  GROUP BY field, name, coding
)

SELECT {{ model.notice(
  {"absent_member": "under = 'groups'", "absent_unknown": "under = 'unknown'", "no_negative_value": "loses_all",
    "absent_negative": "TRUE"}, "labels", "found", column="name") }}
FROM (
  -- If no negative value occurs, every row that is not positive would be left out.
  SELECT name, under, labels, found, absent.field IN (SELECT field FROM untaken)
    AND absent.field NOT IN (SELECT field FROM named WHERE occurs) AS loses_all
  FROM absent JOIN found ON found.field = absent.field
) AS lists

UNION ALL SELECT {{ model.notice({"neither_outcome": "coding = 'verdict'", "words_in_bands": "TRUE"}, "counted",
  column="name") }}
FROM untaken
