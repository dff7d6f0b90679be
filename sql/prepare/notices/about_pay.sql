{# Values that would make a statutory figure or the cost of a raise wrong, with the rows that have them. #}
{% set pay = spec.pay %}
{% macro rows_where(condition, problem, among="workers.basic IS NOT NULL") -%}
UNION ALL SELECT {{ problem }}
FROM (
  SELECT {{ listed(d.to_text("id")) }} AS ids, count(*) AS faulty
  FROM (
    SELECT workers.id, row_number() OVER (ORDER BY workers.id) AS place
    FROM {{ t.workers }} AS workers JOIN {{ t.source }} AS source ON source.id = workers.id
    WHERE {{ among }} AND {{ condition }}
  ) AS numbered
) AS found
WHERE faulty > 0
{%- endmacro %}
{% macro outside(number, above, at_most="1e15") -%}
NOT coalesce({{ number }} {{ above }} AND {{ number }} <= {{ at_most }}, FALSE)
{%- endmacro %}
{% macro more_than(share, condition) -%}
(
  SELECT * FROM (
    SELECT count(*) AS workers, count(CASE WHEN {{ condition }} THEN 1 END) AS doubtful
    FROM {{ t.workers }} WHERE basic IS NOT NULL
  ) AS counted
  WHERE doubtful > {{ share }} * workers
) AS many
{%- endmacro %}
SELECT {{ notice("workers_repeat", rows="count(*)", people="count(DISTINCT person)" if model.person else "0") }}
FROM {{ t.coded }} WHERE {{ "person IS NOT NULL" if model.person else "FALSE" }}
HAVING count(*) > {{ "count(DISTINCT person)" if model.person else "0" }}
{% if pay.fte %}
{# Where the outcome is worked out from the share, a bad share leaves no basic pay. #}
{% set own = model.formulas|selectattr("name", "==", spec.outcome.column)|list %}
{% set is_scaled = own and pay.fte in own[0].operands %}
{{ rows_where(outside("workers.fte", "> 0", 2), notice("bad_fte", "ids", column=pay.fte|sql, rows="faulty"),
  "TRUE" if is_scaled else "workers.basic IS NOT NULL") }}
{% endif %}
{% if pay.full_time_hours is string %}
{{ rows_where(outside("workers.full_time_hours", ">= 200", 8784),
  notice("bad_hours", "ids", column=pay.full_time_hours|sql, rows="faulty")) }}
{% endif %}
{% if pay.hourly_pay %}
{{ rows_where("workers.full_pay AND " ~ outside("workers.hourly_pay", ">= 0"),
  notice("bad_hourly_pay", "ids", column=pay.hourly_pay|sql, rows="faulty")) }}
{% endif %}
{% if pay.full_pay %}
{{ rows_where("workers.full_pay IS NULL", notice("bad_full_pay", "ids", column=pay.full_pay|sql, rows="faulty")) }}
{% endif %}
{% for column in pay.variable %}
{{ rows_where(outside("coalesce(" ~ number_of(column, model, "source.") ~ ", 0e0)", ">= 0"),
  notice("bad_variable_pay", "ids", column=column|sql, rows="faulty")) }}
{% endfor %}
{% if pay.variable %}

-- A few people may earn more in bonuses than in salary. If over a tenth do, the salary is likely a month's.
UNION ALL SELECT {{ notice("variable_too_large", "workers", column=spec.outcome.column|sql, rows="doubtful") }}
FROM {{ more_than(0.1, "total > 2 * basic") }}
UNION ALL SELECT {{ notice("variable_too_small", "workers", rows="doubtful") }}
FROM {{ more_than(0.1, "variable > 0 AND variable < basic / 1000") }}
{% endif %}
{% if model.sex %}
{% set others %}{{ t.titled_levels }} WHERE field = {{ model.sex.number }} AND code IN (
      SELECT coded.{{ model.sex.slot }}
      FROM {{ t.coded }} AS coded JOIN {{ t.workers }} AS workers ON workers.id = coded.id
      WHERE workers.sex = 'other'
    ){% endset %}

UNION ALL SELECT {{ notice("many_of_other_sex", "workers", "found", column=pay.sex|sql, rows="doubtful") }}
FROM {{ more_than(0.05, "sex = 'other'") }}
CROSS JOIN {{ commonest("written", "people", others) }}
{% endif %}
{% for sex, labels in pay.sexes.items() if model.sex %}

-- Where everyone has the other of the two values, the staff are simply of one sex.
UNION ALL SELECT {{ notice("no_such_sex", "found", column=pay.sex|sql, sex=sex|sql, named=labels|join(", ")|sql) }}
FROM {{ t.values_found }}
WHERE field = {{ model.sex.number }}
  AND NOT EXISTS (SELECT 1 FROM {{ t.workers }} WHERE sex = {{ sex|sql }})
  AND EXISTS (SELECT 1 FROM {{ t.workers }} WHERE sex = 'other')
{% endfor %}
