{# Values in `negative`, `groups` or `unknown` that never occur, and values that no list or band takes. #}
{% from "prepare/formulas/text.sql" import listed, quoted %}
WITH found AS (
  SELECT field, title, {{ listed(quoted("written")) }} AS found
  FROM (
    SELECT field, title, written,
      row_number() OVER (PARTITION BY field ORDER BY people DESC, {{ d.by_code_point("written") }}) AS place
    FROM {{ t.titled_levels }} WHERE role IN ('outcome', 'truth', 'protected')
  ) AS ranked
  GROUP BY field, title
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
  SELECT field, title, coding, {{ listed("counted") }} AS counted
  FROM (
    SELECT field, title, coding, concat({{ quoted("written") }}, ' (', people, ')') AS counted,
      row_number() OVER (PARTITION BY field ORDER BY people DESC, {{ d.by_code_point("written") }}) AS place
    FROM {{ t.titled_levels }}
    WHERE (coding = 'verdict' AND code = -1)
{% for field in model.banded %}
      OR (field = {{ field.number }} AND group_name IS NULL)
{% endfor %}
  ) AS ranked
  GROUP BY field, title, coding
)

-- If no negative value occurs, every row that is not positive would be left out.
SELECT
  CASE WHEN under = 'negative' AND absent.field IN (SELECT field FROM untaken)
    AND absent.field NOT IN (SELECT field FROM named WHERE occurs) THEN 'error' ELSE 'warning' END AS severity,
  concat(under, ' lists ', labels, ', which ', title, ' never holds. Values found: ', found, '.') AS message
FROM absent JOIN found ON found.field = absent.field

UNION ALL SELECT 'notice', concat('Left out as neither positive nor negative in ', title, ': ', counted, '.')
FROM untaken WHERE coding = 'verdict'

UNION ALL SELECT 'error', concat('Column ', title, ' has edges, but holds values that are not numbers: ', counted,
  '. List them in its missing_values, unknown or groups.')
FROM untaken WHERE coding = 'group'
