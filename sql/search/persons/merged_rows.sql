{# Merge the rows with the same attributes across people, and note whose rows each profile holds. #}
{% set query_person = "CASE WHEN is_query = 1 THEN person END" %}
{% set is_one_person = "min(" ~ query_person ~ ") = max(" ~ query_person ~ ")" %}
SELECT {{ search.columns|join(", ") }},
  max(is_query) AS is_query,
  CAST(sum(people) AS BIGINT) AS people,
  CAST(sum(total) AS {{ total_type(model.scale) }}) AS total,
  min(first_id) AS first_id, min(first_positive) AS first_positive, min(first_negative) AS first_negative,
  -- At least this many candidate rows are left when any one person's are removed.
  CAST(sum(people) - max(people) AS BIGINT) AS rows_of_others,
  min(CASE WHEN people > 0 THEN person END) AS first_person,
  CASE WHEN {{ is_one_person }} THEN min({{ query_person }}) END AS query_person,
  CASE WHEN {{ is_one_person }} THEN 0 ELSE bit_or({{ bit_of(query_person) }}) END AS query_person_bits
FROM {{ t.merged_by_person }}
GROUP BY {{ search.columns|join(", ") }}
