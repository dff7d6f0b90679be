{# Who takes part in a search: queries get neighbours, and candidates can be neighbours. #}
{% from "method/formulas/amounts.sql" import outcome_in_steps %}
{% from "method/formulas/limits.sql" import value_of %}
SELECT id, {{ search.coded_columns|join(", ") }},
  {{ outcome_in_steps(model.scale) if search.finds == "scores" else "0" }} AS outcome,
{% if search.has_persons %}
  -- A row that names no one is its own person. Its number is negative, so it cannot equal a named person's digest.
  coalesce(person, -1 - {{ d.hash60(d.to_text("id")) }}) AS person,
{% endif %}
{% for limit in search.limits %}
  {{ value_of(limit, "coded") }} AS {{ limit.value }},
{% endfor %}
  CASE WHEN {{ search.queries }} THEN 1 ELSE 0 END AS is_query,
  CASE WHEN {{ search.candidates }} THEN 1 ELSE 0 END AS is_candidate
FROM {{ t.coded }} AS coded
WHERE reason IS NULL AND ({{ search.queries }} OR {{ search.candidates }})
