{# For `init`: whether a column of pay is as paid, or already at full time. No row if its values do not show it. #}
WITH cells AS (
  SELECT {{ number_in(written(pay), reading_of(pay)) }} AS pay,
    {{ number_in(written(worked), reading_of(worked)) }} AS worked,
    {% call(job) concatenation_over(jobs, "''") %}{{ d.lower(d.trim(written(job))) }}{% endcall %} AS job
  FROM {{ relation }}
)

{{ pro_rata("cells") }}
