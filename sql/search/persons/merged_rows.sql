{# Rows with the same attributes are merged, whoever's they are, with a note of whose they are. #}
{% from "method/formulas/amounts.sql" import total_type %}
{% from "search/formulas/persons.sql" import bit_of %}
{% set asking = "CASE WHEN is_query = 1 THEN person END" %}
{% set one_asks = "min(" ~ asking ~ ") = max(" ~ asking ~ ")" %}
SELECT {{ search.columns|join(", ") }},
  max(is_query) AS is_query,
  CAST(sum(people) AS BIGINT) AS people,
  CAST(sum(total) AS {{ total_type(model.scale) }}) AS total,
  min(first_id) AS first_id, min(first_positive) AS first_positive, min(first_negative) AS first_negative,
  -- This many candidate rows are left, whoever is taken out.
  CAST(sum(people) - max(people) AS BIGINT) AS spare,
  min(CASE WHEN people > 0 THEN person END) AS first_person,
  CASE WHEN {{ one_asks }} THEN min({{ asking }}) END AS asker,
  CASE WHEN {{ one_asks }} THEN 0 ELSE bit_or({{ bit_of(asking) }}) END AS asker_bits
FROM {{ t.merged_by_person }}
GROUP BY {{ search.columns|join(", ") }}
