{# The new rows and the stored ones together, in the form of the coded rows that a search reads. #}
{% set columns = (search.columns + ["person"] if search.has_persons else search.columns)|join(", ") %}
{% set stored, searched = ("own_amount", "amount") if model.scale.is_amount else ("outcome", "outcome") %}
WITH everyone AS (
  SELECT candidates.id, FALSE AS is_new, scores.{{ stored }} AS {{ searched }}, {{ columns }}
  FROM {{ r.scores }} AS scores
  JOIN {{ t[candidates] }} AS candidates ON candidates.id = scores.id
  -- A search needs an outcome for everyone, so a missing one becomes 1. `check/results` discards that row's score.
  UNION ALL SELECT id, TRUE, coalesce(outcome, 1), {{ columns }} FROM {{ t.queries }}
)

SELECT *,
{% for a in model.attributes if a not in search.attributes %}
  {{ d.null("double") }} AS {{ a.slot }},
{% endfor %}
  {{ d.null("text") }} AS reason
FROM everyone
