{# Amounts that are missing, zero, negative, or far from the typical one. #}
{% set name = model.outcome.name|sql %}
WITH typical AS (
  SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY abs(amount)) AS size
  FROM {{ t.coded }} WHERE reason IS NULL AND amount <> 0
),

counts AS (
  SELECT count(*) - count(amount) AS missing,
    count(CASE WHEN audited = 0 THEN 1 END) AS zero,
    count(CASE WHEN audited < 0 THEN 1 END) AS negative,
    count(CASE WHEN abs(audited) / 100 >= size THEN 1 END) AS huge,
    count(CASE WHEN audited > 0 AND audited <= size / 100 THEN 1 END) AS tiny,
    min(audited) AS lowest, max(audited) AS highest, max(abs(audited)) AS largest
  FROM (SELECT amount, CASE WHEN reason IS NULL THEN amount END AS audited FROM {{ t.coded }}) AS amounts
  CROSS JOIN typical
)

SELECT {{ notice("missing_amounts", column=name, rows="missing") }}
FROM counts WHERE missing > 0

UNION ALL SELECT {{ notice("zero_amounts", column=name, rows="zero") }}
FROM counts WHERE zero > 0

UNION ALL SELECT {{ notice("negative_amounts", column=name, rows="negative") }}
FROM counts WHERE negative > 0

UNION ALL SELECT {{ notice("huge_amounts", column=name, rows="huge", largest=d.as_text("largest", "double")) }}
FROM counts WHERE huge > 0
{% if model.scale.mean_size %}

UNION ALL SELECT {{ notice("gaps_as_shares", column=name,
  in_units=spec.outcome.parsed_tolerance|string|sql, percentage=spec.outcome.tolerance|sql) }}
{% elif model.scale.is_relative %}

UNION ALL SELECT {{ notice("compiled_for_positive_amounts", column=name, rows="zero + negative") }}
FROM counts WHERE lowest <= 0

UNION ALL SELECT {{ notice("tiny_amounts", column=name, rows="tiny", lowest=d.as_text("lowest", "double")) }}
FROM counts WHERE tiny > 0
{% endif %}

UNION ALL SELECT {{ notice("equal_amounts") }}
FROM counts WHERE lowest = highest
