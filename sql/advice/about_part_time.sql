{# An outcome that `[pay]` takes for pay at full time, though part-timers have it in proportion to their time. #}
{% set jobs = model.weighted|selectattr("name", "in", pay_headers.jobs(model.weighted|map(attribute="name")|list)) %}
{% set rows %}(
    SELECT workers.basic AS pay, workers.fte AS worked,
      {% call(field) concatenation_over(jobs, "coalesce(workers.category, '')") %}
        coded.{{ field.slot }}{% endcall %} AS job
    FROM {{ t.coded }} AS coded JOIN {{ t.workers }} AS workers ON workers.id = coded.id
  ) AS staff{% endset %}
{% set formula = column_in_formula(model.outcome.name) ~ " / " ~ column_in_formula(spec.pay.fte) %}
SELECT {{ model.outcome.number }} AS field,
  {{ notice("outcome_as_paid", column=model.outcome.name|sql, fte=spec.pay.fte|sql, formula=formula|sql) }}
FROM ({{ pro_rata(rows) }}) AS basis
WHERE is_as_paid
