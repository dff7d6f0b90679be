{#
  Whether part-timers' pay is as paid, or already at full time. `rows` has `pay`, the time `worked`, and a text for the
  `job`. Within a job, the slope of ln(pay) on ln(worked) is 1 if pay is as paid, and 0 if it is at full time.
  There is a row only if the slope is near one of those, and two standard errors from the other.
#}
{% macro pro_rata(rows) -%}
SELECT slope > 0.5 AS is_as_paid
  FROM (
    SELECT xy / nullif(xx, 0) AS slope,
      sqrt(greatest(yy - xy * xy / nullif(xx, 0), 0) / nullif(xx * (freedom - 1), 0)) AS standard_error
    FROM (
      SELECT sum(people - 1) AS freedom, sum(people * xx) AS xx, sum(people * xy) AS xy, sum(people * yy) AS yy
      FROM (
        SELECT count(*) AS people, var_pop(ln(worked)) AS xx, covar_pop(ln(worked), ln(pay)) AS xy,
          var_pop(ln(pay)) AS yy
        FROM {{ rows }}
        WHERE pay BETWEEN 1e-9 AND 1e100 AND worked BETWEEN 1e-9 AND 1e100
        GROUP BY job
      ) AS in_each_job
    ) AS pooled
    WHERE xx > 1e-9 AND freedom > 2
  ) AS fitted
  -- A slope far above 1 has another cause, such as an hourly rate for part-timers.
  WHERE (slope > 0.6 AND slope > 2 * standard_error AND slope < 2 + 2 * standard_error)
    OR (slope < 0.4 AND 1 - slope > 2 * standard_error)
{%- endmacro %}
