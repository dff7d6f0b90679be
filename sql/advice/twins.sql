{# For `init`: how many rows are like an earlier one in some columns, and how many of those in the outcome too. #}
SELECT CAST(sum(alike - 1) AS BIGINT) AS twins, CAST(sum(alike - outcomes) AS BIGINT) AS sharing
FROM (
  SELECT count(*) AS alike, count(DISTINCT {{ by_spelling(outcome) }}) AS outcomes
  FROM {{ relation }}
  WHERE {{ d.cell(outcome) }} IS NOT NULL
  GROUP BY
{% for column in keys %}
    {{ by_spelling(column) }}{{ "," if not loop.last }}
{% endfor %}
) AS cells
