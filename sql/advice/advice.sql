{# The most important finding on each column. `kind` says what sort of advice `init` turns it into. #}
WITH findings AS (
{% call(topic) union_over(topics) %}
  SELECT * FROM {{ t[topic] }}
{% endcall %}
),

kinds AS (
  SELECT * FROM (VALUES
    (1, 'protected', 'protected_attribute'),
    (2, 'identifier', 'identifier_attribute'),
    (3, 'names', 'names_attribute'),
    (4, 'stands_in', 'named_like_protected'),
    (4, 'stands_in', 'named_as_protected'),
    (4, 'stands_in', 'tells_protected'),
    (5, 'gives_outcome_away', 'records_outcome'),
    (5, 'gives_outcome_away', 'copies_outcome'),
    (6, 'codes', 'codes_attribute'),
    (7, 'bands', 'group_for_each_number'),
    (8, 'missing_values', 'code_among_numbers'),
    (9, 'range', 'flattened_by_outliers'),
    (10, 'may_be_outcome', 'may_be_outcome'),
    (11, 'look_alikes', 'look_alikes'),
    (12, 'settles_outcome', 'settles_outcome'),
    (13, 'person', 'repeated_people'),
    (14, 'pay', 'outcome_as_paid')
  ) AS listed (priority, kind, code)
),

placed AS (
  SELECT findings.*, kind,
    row_number() OVER (PARTITION BY field, kind IN ('bands', 'pay')
      ORDER BY priority, {{ d.by_code_point("message") }}) AS place
  FROM findings
  JOIN kinds ON kinds.code = findings.code
{% for column in (spec.pay.other_pay if spec.pay else []) %}
    -- This attribute has been warned of already, as pay.
    AND NOT (column_name = {{ column|sql }} AND kind IN ('may_be_outcome', 'settles_outcome'))
{% endfor %}
)

SELECT field, kind, severity, message, code, column_name, details FROM placed WHERE place = 1
