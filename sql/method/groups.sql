{# The five metrics for each protected group, and for each intersection of two. #}
{% from "method/formulas/metrics.sql" import five_metrics, flags_by_outcome, is_small %}
{% from "method/formulas/sums.sql" import ratio, stable_sum, tally %}
WITH summed AS (
  SELECT attribute, value, is_intersection, privileged,
    {{ tally("TRUE", "people") }} AS individuals,
{% if model.scale.is_amount %}
    {{ d.null("double") }} AS positive_rate,
{% elif model.sample_weight %}
    {{ ratio(stable_sum("outcome * weight"), stable_sum("weight")) }} AS positive_rate,
{% else %}
    {{ ratio(tally("outcome = 1", "people"), tally("TRUE", "people")) }} AS positive_rate,
{% endif %}
    {{ five_metrics(spec.delta|sql, spec.penalty|sql, "people") }},
    {{ flags_by_outcome(spec.delta|sql, "people") }},
    {{ tally("consistency IS NULL", "people") }} AS unscored,
    {{ is_small("sum(people)") }} AS small,
    known
  FROM {{ t.group_tallies }}
  GROUP BY attribute, value, is_intersection, privileged, known
),

-- The impact ratio is against the highest rate among the known groups that hold at least 2% of the audited rows.
highest AS (
  SELECT attribute, max(positive_rate) AS rate
  FROM (SELECT *, sum(individuals) OVER (PARTITION BY attribute) AS everyone FROM summed) AS sized
  WHERE known AND individuals * 50 >= everyone
  GROUP BY attribute
)

SELECT summed.*, positive_rate / nullif(highest.rate, 0) AS impact_ratio
FROM summed
LEFT JOIN highest ON highest.attribute = summed.attribute
