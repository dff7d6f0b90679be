{# Values that would make a statutory figure or the cost of a raise wrong, with the rows that have them. #}
{% set pay = spec.pay %}
{% macro rows_where(condition, code, column) -%}
UNION ALL SELECT {{ notice(code, "ids", column=column|sql, rows="faulty") }}
FROM (
  SELECT {{ listed(d.to_text("id")) }} AS ids, count(*) AS faulty
  FROM (
    SELECT workers.id, row_number() OVER (ORDER BY workers.id) AS place
    FROM {{ t.workers }} AS workers JOIN {{ t.source }} AS source ON source.id = workers.id
    WHERE workers.basic IS NOT NULL AND {{ condition }}
  ) AS numbered
) AS found
WHERE faulty > 0
{%- endmacro %}
{% macro outside(number, above, at_most="1e15") -%}
NOT coalesce({{ number }} {{ above }} AND {{ number }} <= {{ at_most }}, FALSE)
{%- endmacro %}
SELECT {{ notice("workers_repeat", rows="count(*)", people="count(DISTINCT person)" if model.person else "0") }}
FROM {{ t.coded }} WHERE {{ "person IS NOT NULL" if model.person else "FALSE" }}
HAVING count(*) > {{ "count(DISTINCT person)" if model.person else "0" }}
{% if pay.fte %}
{{ rows_where(outside("workers.fte", "> 0", 2), "bad_fte", pay.fte) }}
{% endif %}
{% if pay.full_time_hours is string %}
{{ rows_where(outside("workers.full_time_hours", "> 0", 8784), "bad_hours", pay.full_time_hours) }}
{% endif %}
{% if pay.hourly_pay %}
{{ rows_where("workers.full_pay AND " ~ outside("workers.hourly_pay", ">= 0"), "bad_hourly_pay", pay.hourly_pay) }}
{% endif %}
{% if pay.full_pay %}
{{ rows_where("workers.full_pay IS NULL", "bad_full_pay", pay.full_pay) }}
{% endif %}
{% for column in pay.variable %}
{{ rows_where(outside("coalesce(" ~ number_of(column, model, "source.") ~ ", 0e0)", ">= 0"), "bad_variable_pay", column) }}
{% endfor %}
{% for sex, labels in pay.sexes.items() if model.sex %}

-- Where everyone has the other of the two values, the staff are simply of one sex.
UNION ALL SELECT {{ notice("no_such_sex", "found", column=pay.sex|sql, sex=sex|sql, named=labels|join(", ")|sql) }}
FROM {{ t.values_found }}
WHERE field = {{ model.sex.number }}
  AND NOT EXISTS (SELECT 1 FROM {{ t.workers }} WHERE sex = {{ sex|sql }})
  AND EXISTS (SELECT 1 FROM {{ t.workers }} WHERE sex = 'other')
{% endfor %}
