{# What pay-transparency reports ask for: each group's mean and median, and its share of each quarter of the people. #}
{% from "method/formulas/amounts.sql" import sum_of_amounts %}
{% from "method/formulas/sums.sql" import stable_sum %}
{% set quartiles = ("lower_quartile", "lower_middle_quartile", "upper_middle_quartile", "upper_quartile") %}
WITH people AS (
  SELECT *,
    CAST(rank() OVER (ORDER BY amount) - 1 AS {{ d.double }}) AS below,
    CAST(count(*) OVER (ORDER BY amount) AS {{ d.double }}) AS up_to,
    count(*) OVER () / 4e0 AS quarter
  FROM (
    SELECT amount{% for column in model.protected %}, {{ column.slot }}{% endfor %}

    FROM {{ t.coded }} WHERE reason IS NULL
  ) AS audited
),

members AS (
{% for column in model.protected %}
  SELECT {{ d.to_text(column.name|sql) }} AS attribute, value, known, privileged, amount, below, up_to, quarter
  FROM people JOIN {{ t.group_names }} ON field = {{ column.number }} AND code = {{ column.slot }}
  {{ "UNION ALL" if not loop.last }}
{% endfor %}
),

{% set averages %}
    {{ sum_of_amounts("amount") }} / count(*) AS mean,
    percentile_cont(0.5) WITHIN GROUP (ORDER BY amount) AS median
{%- endset %}
by_group AS (
  SELECT attribute, value, known, privileged, count(*) AS individuals,
    -- People with equal amounts may straddle a boundary. Each then counts on both sides, in proportion.
{% for quartile in quartiles %}
{% set inside %}least(up_to, {{ loop.index }} * quarter) - greatest(below, {{ loop.index0 }} * quarter){% endset %}
    {{ stable_sum("greatest(" ~ inside ~ ", 0) / (up_to - below)") }} / max(quarter) AS {{ quartile }},
{% endfor %}
{{ averages }}
  FROM members
  GROUP BY attribute, value, known, privileged
),

reference AS (
  SELECT attribute,
{{ averages }}
  FROM members
  WHERE privileged
  GROUP BY attribute
)

SELECT own.attribute, value, privileged AS is_reference, individuals, own.mean, own.median,
{% for average in ("mean", "median") %}
  CASE WHEN known AND NOT privileged AND reference.{{ average }} > 0
    THEN own.{{ average }} / reference.{{ average }} - 1 END AS {{ average }}_gap,
{% endfor %}
  {{ quartiles|join(", ") }}
FROM by_group AS own
LEFT JOIN reference ON reference.attribute = own.attribute
