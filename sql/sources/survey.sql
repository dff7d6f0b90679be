{# Before compiling: what each column holds, so that text can be typed and attributes inferred. #}
WITH spellings AS (
{% for column in columns %}
  SELECT {{ loop.index0 }} AS position,
    {{ spelling(written(column)) }} AS written, count(*) AS people
  FROM {{ relation }}
  GROUP BY {{ by_spelling(column) }}
  {{ "UNION ALL" if not loop.last }}
{% endfor %}
),

-- Text with no digit is no number or date, so the slow patterns skip it. "$ -" is 0, so a currency sign counts too.
present AS (
  SELECT *, {{ d.matches("written", "[^A-Za-z]*[0-9$€£¥].*|.{0,10}[0-9].*") }} AS has_digits
  FROM spellings WHERE NOT {{ is_missing("written") }}
)
SELECT
  position,
  count(*) AS {{ "distinct"|name }},
  CAST(sum(people) AS BIGINT) AS present,
  CAST(avg(length(written)) AS {{ d.type_of("double") }}) AS mean_length,
{% for reading in readings %}
  CAST(sum(CASE WHEN NOT has_digits THEN 0 WHEN {{ fits("written", reading) }} THEN people ELSE 0 END)
    AS BIGINT) AS fitting_{{ loop.index0 }},
{% endfor %}
  CAST(sum(CASE WHEN has_digits THEN people ELSE 0 END) AS BIGINT) AS with_digits,
{% set number %}CASE WHEN has_digits THEN {{ d.try_cast("written", "integer") }} END{% endset %}
  min({{ number }}) AS lowest_whole, max({{ number }}) AS highest_whole,
  min(written) AS example, max(written) AS last_example
FROM present
GROUP BY position
