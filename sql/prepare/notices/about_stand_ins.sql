{# Values among numbers that were read as missing, and texts in `read_as` that never occur. #}
{% from "prepare/formulas/stand_ins.sql" import double, text_of %}
{% from "prepare/formulas/text.sql" import key, listed, number_in, quoted %}
WITH replaced AS (
{% for name, s in model.stand_ins.items() %}
  SELECT {{ name|sql }} AS name, {{ s.listed }} AS written, count(*) AS people
  FROM {{ t.source }}
  WHERE {{ s.listed }} IS NOT NULL AND {{ model.stored_name(name)|name }} IS NULL
  GROUP BY {{ s.listed }}
  {{ "UNION ALL" if not loop.last }}
{% endfor %}
)

SELECT {{ model.notice("read_as_missing", column="name", counted=listed("counted")) }}
FROM (
  SELECT name, concat({{ quoted("written") }}, ' (', people, ')') AS counted,
    row_number() OVER (PARTITION BY name ORDER BY people DESC, {{ d.by_code_point("written") }}) AS place
  FROM replaced
) AS ranked
GROUP BY name
{% for name, s in model.stand_ins.items() if s.read_as %}
{% set stored = model.stored_name(name) %}

UNION ALL SELECT {{ model.notice("absent_text", "absent", "found", column=name|sql) }}
FROM (
  SELECT {{ listed("label") }} AS absent
  FROM (
    SELECT label, row_number() OVER (ORDER BY min(position)) AS place
    FROM (VALUES
{% for label, keys, code in s.matches_of_read_as %}
{% set position = loop.index %}
{% for own_key in keys %}
      ({{ position }}, {{ label|pprint|sql }}, {{ own_key|sql }}, {{ "NULL" if code is none else double(code) }}),
{% endfor %}
{% endfor %}
      (0, '', '', 0e0)
    ) AS named (position, label, own_key, code)
    LEFT JOIN (
      SELECT {{ key("written") }} AS cell_key,
        {{ number_in("written", s.column.reading) if s.column.reading else d.try_cast("written", "double") }} AS number
      FROM (SELECT DISTINCT {{ s.listed }} AS written FROM {{ t.source }}) AS spellings
    ) AS cells ON cell_key = own_key OR number = code
    WHERE position > 0
    GROUP BY label
    HAVING count(cell_key) = 0
  ) AS ranked
  HAVING count(*) > 0
) AS unmatched
CROSS JOIN (
  SELECT coalesce({{ listed(quoted("written")) }}, 'none') AS found
  FROM (
    SELECT written, row_number() OVER (ORDER BY count(*) DESC, {{ d.by_code_point("written") }}) AS place
    FROM (SELECT {{ text_of(stored, s.column.kind, s) }} AS written FROM {{ t.source }}) AS cells
    WHERE written IS NOT NULL
    GROUP BY written
  ) AS ranked
) AS commonest
{% endfor %}
