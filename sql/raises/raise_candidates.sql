{#
  Those whom some plan could raise, with the rise that closes every gap. People who are on the worse side of the same
  gaps form a pool, within which a cap moves raises from one to another.
#}
{% set place = model.category or (model.by[0] if model.by else none) %}
WITH people AS (
  SELECT id, min(difference) AS difference, max(share * size) AS weight, {{ stable_sum("share * size") }} AS effect,
    {{ d.joined("CASE WHEN share > 0 THEN " ~ d.to_text("gap") ~ " END", " ", "gap") }} AS gaps
  FROM {{ t.gap_rows }}
  WHERE may_rise AND gap IN (SELECT gap FROM {{ t[earlier] }})
  GROUP BY id
)

SELECT people.id, {{ "places.value" if place else d.null("text") }} AS place, coded.amount AS own_amount,
  {{ "workers.fte" if spec.pay else "1e0" }} AS fte, difference, coalesce(rise, 0e0) AS rise,
  CASE WHEN weight > 0 THEN dense_rank() OVER (ORDER BY {{ d.by_code_point("coalesce(gaps, '')") }}) END AS pool,
  weight, effect
FROM people
JOIN {{ t.coded }} AS coded ON coded.id = people.id
{% if spec.pay %}
JOIN {{ t.workers }} AS workers ON workers.id = people.id
{% endif %}
{% if place %}
JOIN {{ t.group_names }} AS places ON places.field = {{ place.number }} AND places.code = coded.{{ place.slot }}
{% endif %}
LEFT JOIN (SELECT id, max(rise) AS rise FROM {{ t[earlier] }} GROUP BY id) AS rises ON rises.id = people.id
WHERE weight > 0 OR difference < 0
