{# The condition of `[where]` that leaves no rows, listed values that never occur, and rows perhaps lost by mistake. #}
{% from "prepare/formulas/text.sql" import is_missing, key, listed, plain_form, quoted %}
{# One row: the commonest values of a condition's column among some rows, and how many rows have any. #}
{% macro commonest(c, among) -%}
(
  SELECT coalesce({{ listed(quoted("written")) }}, 'none') AS found, CAST(sum(people) AS BIGINT) AS people
  FROM (
    SELECT written_{{ c.number }} AS written, sum(people) AS people,
      row_number() OVER (ORDER BY sum(people) DESC, {{ d.by_code_point("written_" ~ c.number) }}) AS place
    FROM {{ t.filter_counts }} WHERE written_{{ c.number }} IS NOT NULL AND {{ among }}
    GROUP BY written_{{ c.number }}
  ) AS ranked
) AS commonest
{%- endmacro %}
{% macro meets_the_others(c) -%}
{% for other in where.tested if other is not sameas c %} AND met_{{ other.number }}{% endfor %}
{%- endmacro %}
{% for c in where.tested %}
{% set reaching = "coalesce(first_failed >= %d, TRUE)" % c.number %}
{% set name = c.name|sql %}
{% set found %}
{% if c.bounds %}
{% set kind = where.stand_ins(c).column.kind %}
CASE WHEN lowest IS NULL THEN found
  ELSE concat('from ', {{ d.as_text("lowest", kind) }}, ' to ', {{ d.as_text("highest", kind) }}) END
{%- else %}found{% endif %}
{% endset %}
SELECT {{ model.notice("no_row_meets" if loop.first else "no_further_row_meets", "reaching", column=name,
  condition=c.description|truncate(300)|sql, found=found) }}
FROM (
  SELECT CAST(sum(people) AS BIGINT) AS reaching
{% if c.bounds %}
    , min(lowest_{{ c.number }}) AS lowest, max(highest_{{ c.number }}) AS highest
{% endif %}
  FROM {{ t.filter_counts }} WHERE {{ reaching }}
  HAVING count(*) > 0 AND count(CASE WHEN met_{{ c.number }} THEN 1 END) = 0
) AS none_met
CROSS JOIN {{ commonest(c, reaching) }}
{% if c.labels and c.column.kind in ("text", "other") %}
{% set looks_listed %}
NOT met_{{ c.number }} AND {{ plain_form(key("written_" ~ c.number)) }} IN (
{%- for own_key in c.keys() %}{{ plain_form(own_key|sql) }}{{ ", " if not loop.last }}{% endfor %})
{{- meets_the_others(c) }}
{% endset %}

UNION ALL SELECT {{ model.notice("lost_to_look_alikes", "people", "found", column=name) }}
FROM {{ commonest(c, looks_listed) }}
WHERE people > 0
{% endif %}
{% if c.column.reading or (c.bounds and c.formulas) %}
{% set doubtful %}
NOT {{ is_missing("written_" ~ c.number) }}{{ meets_the_others(c) }}
{% endset %}

{% if c.formulas %}
UNION ALL SELECT {{ model.notice("lost_unread_operand", "people", "found", column=name) }}
{% else %}
UNION ALL SELECT {{ model.notice("lost_unread", "people", "found", column=name, reading=c.column.reading.name|sql) }}
{% endif %}
FROM {{ commonest(c, doubtful) }}
WHERE people > 0
{% elif c.labels|length > 1 %}

UNION ALL SELECT {{ model.notice("absent_in_condition", "absent", "found", column=name) }}
FROM (
  SELECT {{ listed("label") }} AS absent
  FROM (
    SELECT label, row_number() OVER (ORDER BY min(position)) AS place
    FROM (VALUES
{% for label in c.labels %}
{% set position = loop.index %}
{% for own_key in c.keys([label]) %}
      ({{ position }}, {{ label|pprint|sql }}, {{ own_key|sql }}),
{% endfor %}
{% endfor %}
      (0, '', '')
    ) AS named (position, label, own_key)
    LEFT JOIN (
      SELECT DISTINCT {{ key("written_" ~ c.number) }} AS cell_key FROM {{ t.filter_counts }} WHERE met_{{ c.number }}
    ) AS cells ON cell_key = own_key
    WHERE position > 0
    GROUP BY label
    HAVING count(cell_key) = 0
  ) AS ranked
  HAVING count(*) > 0
) AS unmatched
CROSS JOIN {{ commonest(c, "TRUE") }}
{% endif %}
{{ "\nUNION ALL" if not loop.last }}
{% endfor %}
