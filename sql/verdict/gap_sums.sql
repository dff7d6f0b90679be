{# The sums behind each gap: over the group, over the reference group, and over the matches, weighted by their K. #}
{% from "method/formulas/amounts.sql" import sum_of_amounts %}
{% from "method/formulas/sums.sql" import stable_sum %}
{% from "verdict/formulas/scorecard.sql" import implied_variance %}
WITH compared AS (
  SELECT field, code, by_field, by_code, count(*) AS compared,
    {{ sum_of_amounts("amount") if model.scale.is_relative else "0e0" }} AS total_amount,
    {{ stable_sum("difference") }} / count(*) AS gap,
    {{ stable_sum("y - matched_y") }} / count(*) AS uncorrected_gap,
    {{ stable_sum("residual") }} / count(*) AS residual,
    {{ stable_sum("residual * residual") }} AS squares,
    {{ stable_sum(implied_variance(model)) }} AS implied
  FROM {{ t.cells }}
  WHERE difference IS NOT NULL
  GROUP BY field, code, by_field, by_code
),

members AS (
  SELECT field, code, by_field, by_code, count(*) AS individuals, {{ stable_sum("y") }} / count(*) AS own_mean
  FROM {{ t.cells }}
  WHERE NOT privileged
  GROUP BY field, code, by_field, by_code
),

reference AS (
  SELECT field, by_field, by_code, count(*) AS people,
    {{ stable_sum("y") }} / count(*) AS mean,
    {{ stable_sum("residual") }} / count(*) AS residual,
    {{ stable_sum("residual * residual") }} AS squares
  FROM {{ t.cells }}
  WHERE privileged
  GROUP BY field, by_field, by_code
),

candidates AS (
  SELECT field, profile, count(*) AS people,
    {{ stable_sum("residual * residual") }} AS squares,
    {{ stable_sum(implied_variance(model)) }} AS implied
  FROM {{ t.sides }}
  WHERE privileged
  GROUP BY field, profile
),

used AS (
  SELECT uses.field, code, by_field, by_code,
    {{ stable_sum("uses * uses * people") }} AS k2,
    {{ stable_sum("uses * uses * squares") }} AS k2_squares,
    {{ stable_sum("uses * uses * implied") }} AS k2_implied,
    {{ stable_sum("uses * squares") }} AS k_squares
  FROM {{ t.uses }} AS uses
  JOIN candidates ON candidates.field = uses.field AND candidates.profile = uses.candidate
  GROUP BY uses.field, code, by_field, by_code
)

SELECT field, code, by_field, by_code, individuals, own_mean,
  coalesce(compared, 0) AS compared, total_amount, gap, uncorrected_gap,
  compared.residual, compared.implied,
  compared.squares - compared * compared.residual * compared.residual AS deviations,
  coalesce(reference.people, 0) AS reference_individuals, reference.mean AS reference_mean,
  reference.residual AS reference_residual, reference.squares AS reference_squares,
  k2_squares, k2_implied, k_squares,
  -- As many matches as would, at equal weights, give a mean this precise.
  1e0 * compared * compared / k2 AS effective_matches
FROM members
LEFT JOIN compared USING (field, code, by_field, by_code)
LEFT JOIN used USING (field, code, by_field, by_code)
LEFT JOIN reference USING (field, by_field, by_code)
