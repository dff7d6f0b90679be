{# Amounts that are missing, zero, negative, or far from the typical one. #}
{% set title = model.outcome.title %}
{% set fate = "Such amounts count as they are. If they are codes, list them in missing_values." %}
{% macro rows(count) -%}
{{ count }}, CASE WHEN {{ count }} = 1 THEN ' row has ' ELSE ' rows have ' END
{%- endmacro %}
WITH typical AS (
  SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY abs(amount)) AS size
  FROM {{ t.coded }} WHERE reason IS NULL AND amount <> 0
),

counts AS (
  SELECT count(*) - count(amount) AS missing,
    count(CASE WHEN reason IS NULL AND amount = 0 THEN 1 END) AS zero,
    count(CASE WHEN reason IS NULL AND amount < 0 THEN 1 END) AS negative,
    count(CASE WHEN reason IS NULL AND abs(amount) / 100 >= size THEN 1 END) AS huge,
    count(CASE WHEN reason IS NULL AND amount > 0 AND amount <= size / 100 THEN 1 END) AS tiny,
    min(CASE WHEN reason IS NULL THEN amount END) AS lowest,
    max(CASE WHEN reason IS NULL THEN amount END) AS highest,
    max(CASE WHEN reason IS NULL THEN abs(amount) END) AS largest
  FROM {{ t.coded }} CROSS JOIN typical
)

SELECT 'notice' AS severity,
  concat({{ rows("missing") }}, {{ ("no amount in " ~ title ~ ". Such rows are left out.")|sql }}) AS message
FROM counts WHERE missing > 0

UNION ALL SELECT 'notice', concat({{ rows("zero") }}, {{ ("an amount of 0 in " ~ title ~ ". " ~ fate)|sql }})
FROM counts WHERE zero > 0

UNION ALL SELECT 'notice',
  concat({{ rows("negative") }}, {{ ("a negative amount in " ~ title ~ ". " ~ fate)|sql }})
FROM counts WHERE negative > 0

UNION ALL SELECT 'warning', concat({{ rows("huge") }}, 'an amount in ', {{ title|sql }},
  ' of 100 times the typical one or more, up to ', {{ d.as_text("largest", "double") }},
  '. Such amounts count as they are, and pull on their neighbours and on the gaps. ',
  'If they are mistakes, leave them out with [where] or missing_values.')
FROM counts WHERE huge > 0
{% if model.scale.mean_size %}

UNION ALL SELECT 'notice', concat('Amounts of 0 or less have no ratios, so each gap in ', {{ title|sql }},
  {{ " is a share of the reference group's mean, or if that is 0, of the mean absolute amount. "|sql }},
  {{ ("For flags, the tolerance is " ~ spec.outcome.parsed_tolerance ~ ", which is " ~ spec.outcome.tolerance)|sql }},
  ' of the mean absolute amount.')
{% elif model.scale.is_relative %}

UNION ALL SELECT 'error', concat({{ rows("zero + negative") }}, 'an amount of 0 or less in ', {{ title|sql }},
  ', but this SQL was compiled for amounts above 0. Compile it again, or export it again, from rows that include them.')
FROM counts WHERE lowest <= 0

UNION ALL SELECT 'warning', concat({{ rows("tiny") }}, 'an amount in ', {{ title|sql }},
  ' of a hundredth of the typical one or less, down to ', {{ d.as_text("lowest", "double") }},
  '. Such amounts count as they are. If they are in other units, leave them out with [where].')
FROM counts WHERE tiny > 0
{% endif %}

UNION ALL SELECT 'warning', 'Every amount is the same, so everyone is treated alike and no one can be flagged.'
FROM counts WHERE lowest = highest
