{# The terms of the ordinary regression. A script or a dbt project has none, since they would not follow its rows. #}
{% set fitted = scorecard and scorecard.regression %}
{% if fitted and fitted.coefficients %}
SELECT position, {{ d.to_text("terms.attribute") }} AS attribute, {{ d.to_text("level") }} AS level,
{% for figure in ("estimate", "standard_error", "p_value") %}
  CAST(terms.{{ figure }} AS {{ d.double }}) AS {{ figure }},
{% endfor %}
{% if model.scale.is_amount %}
  {{ d.null("double") }} AS odds_ratio,
{% else %}
  CASE WHEN abs(estimate) < 700 THEN exp(estimate) END AS odds_ratio,
{% endif %}
{% if model.has_gaps %}
  {{ reported("CAST(effect AS %s)" % d.double, model.scale) }}{{ as_share("reference_mean", model.scale) }} AS gap,
{% else %}
  {{ d.null("double") }} AS gap,
{% endif %}
  CAST({{ fitted.rows }} AS BIGINT) AS sample_size, {{ d.to_text("note") }} AS note
FROM {{ fitted.coefficients|values(numbered=true) }}
  AS terms (position, attribute, level, estimate, standard_error, p_value, effect, note)
{% if model.has_gaps %}
LEFT JOIN {{ t.named_gaps }} AS gaps
  ON gaps.by_field = 0 AND gaps.attribute = terms.attribute AND gaps.value = terms.level
{% endif %}
{{ d.stored_order("position") }}
{% else %}
{% include "results/empty.sql" %}
{% endif %}
