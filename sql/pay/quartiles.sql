{# Women and men in each quartile band: of total pay for the EU, and of hourly pay for the UK. #}
{% set share = share_in_band("(up_to - women - men)", "up_to", "band_start", "band_end") %}
WITH by_amount AS (
  SELECT component, millionths, {{ tally("sex = 'women'") }} AS women, {{ tally("sex = 'men'") }} AS men
  FROM (
    -- Rounded, so that equal pay ties however it was worked out.
    SELECT component, sex, {{ d.nearest_whole("amount * 1e6") }} AS millionths
    FROM {{ t.statutory_amounts }} WHERE component IN ('total', 'uk_hourly') AND sex <> 'other'
  ) AS amounts
  GROUP BY component, millionths
),

in_order AS (
  SELECT *, CAST(sum(women + men) OVER (PARTITION BY component ORDER BY millionths) AS {{ d.double }}) AS up_to,
    sum(women + men) OVER (PARTITION BY component) AS people
  FROM by_amount
),

bands AS (
  SELECT component, quartile, max(band_end - band_start) AS workers,
    {{ stable_sum("women * " ~ share) }} AS women,
    {{ stable_sum("men * " ~ share) }} AS men
  FROM (
    SELECT *, {{ quartile_end("quartile - 1", "people") }} AS band_start,
      {{ quartile_end("quartile", "people") }} AS band_end
    FROM in_order CROSS JOIN (VALUES (1), (2), (3), (4)) AS quartiles (quartile)
  ) AS beside_bands
  GROUP BY component, quartile
)

SELECT component, CAST(quartile AS BIGINT) AS quartile, CAST(workers AS BIGINT) AS workers, women, men,
  {{ ratio("women", "workers") }} AS women_share, {{ ratio("men", "workers") }} AS men_share
FROM bands
