{# The new people and the stored ones together, as the coded rows that a search takes. #}
{% set columns = (search.columns + ["person"] if search.has_persons else search.columns)|join(", ") %}
{% set stored, searched = ("own_amount", "amount") if model.scale.is_amount else ("outcome", "outcome") %}
WITH everyone AS (
  SELECT candidates.id, FALSE AS is_new, scores.{{ stored }} AS {{ searched }}, {{ columns }}
  FROM {{ r.scores }} AS scores
  JOIN {{ t[candidates] }} AS candidates ON candidates.id = scores.id
  -- A search needs an outcome for everyone. `check/results` discards the score that comes of this stand-in.
  UNION ALL SELECT id, TRUE, coalesce(outcome, 1), {{ columns }} FROM {{ t.queries }}
)

SELECT *,
{% for a in model.attributes if a not in search.attributes %}
  {{ d.null("double") }} AS {{ a.slot }},
{% endfor %}
  {{ d.null("text") }} AS reason
FROM everyone
