{# Who takes part in a search: queries get neighbours, and candidates can be neighbours. #}
{# The search adds outcomes up, so an amount is taken in whole steps. #}
{% set outcome = whole_steps(y_of("amount", model.scale), model.scale.steps) if model.scale.is_amount else "outcome" %}
SELECT id, {{ search.coded_columns|join(", ") }},
  {{ outcome if search.finds == "scores" else "0" }} AS outcome,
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
