{# Stop at an amount whose steps are too many to add up. #}
SELECT {{ notice("amount_too_large", column=model.outcome.name|sql, largest=d.to_text("max(abs(amount))")) }}
FROM {{ t.coded }}
WHERE CASE WHEN reason IS NULL{{ " AND amount > 0" if model.scale.is_relative }}
  THEN abs(amount) > 1e18 OR abs({{ y_of("amount", model.scale) }}) > {{ (1e27 / model.scale.steps)|sql }} END
HAVING count(*) > 0
