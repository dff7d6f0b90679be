{#
  Each worker's sex, category and pay. A filing covers the whole staff, so those whom the audit leaves out for a missing
  attribute are here too.
#}
{% set pay = spec.pay %}
{% macro number(column) %}{{ number_of(column, model, "source.") }}{% endmacro %}
WITH sexes AS (
  SELECT code, min(sex) AS sex
  FROM {{ t.levels }} AS levels
  JOIN {{ (model.sex_keys or [("", "")])|values }} AS named (sex, sex_key) ON sex_key = {{ label("levels.folded") }}
  WHERE field = {{ model.sex.number if model.sex else 0 }}
  GROUP BY code
),

categories AS (
  SELECT code, category
  FROM (
    SELECT code, {{ group_name() }} AS category, {{ frequency() }} AS frequency
    FROM {{ t.levels }} WHERE field = {{ model.category.number if model.category else 0 }}
  ) AS spellings
  WHERE frequency = 1
),

workers AS (
  SELECT coded.id, {{ d.to_text("coalesce(sexes.sex, 'other')") }} AS sex,
    {{ name_or_missing("categories.category") if model.category else d.null("text") }} AS category,
    coded.amount AS basic,
    0e0{% for column in pay.variable %} + coalesce({{ number(column) }}, 0e0){% endfor %} AS variable,
    {{ number(pay.fte) if pay.fte else "1e0" }} AS fte,
{% if pay.full_time_hours is string %}
    {{ number(pay.full_time_hours) }} AS full_time_hours,
{% else %}
    {{ pay.full_time_hours|sql if pay.full_time_hours else d.null("double") }} AS full_time_hours,
{% endif %}
    {{ number(pay.hourly_pay) if pay.hourly_pay else d.null("double") }} AS hourly_pay,
{% if pay.full_pay %}
{% set yes, no = ("1", "true", "t", "yes", "y"), ("0", "false", "f", "no", "n") %}
{% set answer = key(d.as_text("source." ~ model.stored_name(pay.full_pay)|name, model.kind_of(pay.full_pay))) %}
    CASE WHEN {{ is_among(answer, yes) }} THEN TRUE WHEN {{ is_among(answer, no) }} THEN FALSE END AS full_pay
{% else %}
    TRUE AS full_pay
{% endif %}
  FROM {{ t.coded }} AS coded
  JOIN {{ t.source }} AS source ON source.id = coded.id
  LEFT JOIN sexes ON sexes.code = {{ "coded." ~ model.sex.slot if model.sex else 0 }}
  LEFT JOIN categories ON categories.code = {{ "coded." ~ model.category.slot if model.category else 0 }}
)

SELECT id, sex, category, basic, variable, basic + variable / nullif(fte, 0) AS total, fte, full_time_hours,
  hourly_pay, full_pay
FROM workers
