{# Each model's accuracy beside the parity and consistency that the audit of its predictions found. #}
{% for model, audit in audits.items() %}
{{ "UNION ALL " if not loop.first }}SELECT {{ loop.index }} AS position, models.*, accuracy, named.attribute,
  demographic_parity, disparate_impact, equal_opportunity, predictive_equality, equal_accuracy,
  consistency, licc, pcs, bcc, bcc_penalty, chance_consistency
FROM {{ t.models }} AS models
CROSS JOIN (
  SELECT {{ ratio(tally(model ~ "_prediction = outcome"), "count(*)") }} AS accuracy FROM {{ r.predictions }}
) AS scored
CROSS JOIN {{ audit.metrics }} AS metrics
CROSS JOIN (VALUES
{% for name in protected %}
  ({{ name|sql }}){{ "," if not loop.last }}
{% endfor %}
) AS named (attribute)
LEFT JOIN {{ audit.parity }} AS parity ON parity.attribute = named.attribute AND parity.value = '(all)'
WHERE models.model = {{ model|sql }}
{% endfor %}
ORDER BY attribute, position
