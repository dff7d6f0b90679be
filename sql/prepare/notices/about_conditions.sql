{# The condition of `[where]` that leaves no rows, listed values that never occur, and rows perhaps lost by mistake. #}
{% macro commonest_of(c, among) -%}
{{ commonest("written_" ~ c.number, "people", t.filter_counts ~ " WHERE " ~ among) }}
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
SELECT {{ notice("no_row_meets" if loop.first else "no_further_row_meets", "reaching", column=name,
  condition=c.description|truncate(300)|sql, found=found) }}
FROM (
  SELECT CAST(sum(people) AS BIGINT) AS reaching
{% if c.bounds %}
    , min(lowest_{{ c.number }}) AS lowest, max(highest_{{ c.number }}) AS highest
{% endif %}
  FROM {{ t.filter_counts }} WHERE {{ reaching }}
  HAVING count(*) > 0 AND count(CASE WHEN met_{{ c.number }} THEN 1 END) = 0
) AS none_met
CROSS JOIN {{ commonest_of(c, reaching) }}
{% if c.labels and c.column.kind in ("text", "other") %}
{% set looks_listed %}
NOT met_{{ c.number }} AND {{ plain_form(key("written_" ~ c.number)) }} IN (
{%- for own_key in c.keys %}{{ plain_form(own_key|sql) }}{{ ", " if not loop.last }}{% endfor %})
{{- meets_the_others(c) }}
{% endset %}

UNION ALL SELECT {{ notice("lost_to_look_alikes", "people", "found", column=name) }}
FROM {{ commonest_of(c, looks_listed) }}
WHERE people > 0
{% endif %}
{% if c.column.reading or (c.bounds and c.formulas) %}
{% set doubtful %}
NOT {{ is_missing("written_" ~ c.number) }}{{ meets_the_others(c) }}
{% endset %}

{% if c.formulas %}
UNION ALL SELECT {{ notice("lost_unread_operand", "people", "found", column=name) }}
{% else %}
UNION ALL SELECT {{ notice("lost_unread", "people", "found", column=name, reading=c.column.reading.name|sql) }}
{% endif %}
FROM {{ commonest_of(c, doubtful) }}
WHERE people > 0
{% elif c.labels|length > 1 %}
{% set cells %}
SELECT DISTINCT {{ key("written_" ~ c.number) }} AS cell_key FROM {{ t.filter_counts }} WHERE met_{{ c.number }}
{% endset %}

UNION ALL SELECT {{ notice("absent_in_condition", "absent", "found", column=name) }}
FROM {{ absent_labels(c.matches, cells) }}
CROSS JOIN {{ commonest_of(c, "TRUE") }}
{% endif %}
{{ "\nUNION ALL" if not loop.last }}
{% endfor %}
