{# Stop at an amount whose steps are too many to add up. #}
{% from "method/formulas/amounts.sql" import y_of %}
SELECT concat('Column ', {{ model.outcome.title|sql }}, ' holds ', {{ d.to_text("max(abs(amount))") }},
  ', which is too large to compare at this tolerance. Give a wider tolerance, or list the value in missing_values.')
  AS message
FROM {{ t.coded }}
WHERE CASE WHEN reason IS NULL{{ " AND amount > 0" if model.scale.is_relative }}
  THEN abs(amount) > 1e18 OR abs({{ y_of("amount", model.scale) }}) > {{ (1e27 / model.scale.steps)|sql }} END
HAVING count(*) > 0
