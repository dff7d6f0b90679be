{# Attributes that do not describe a person's case: protected columns, the outcome again, ids and names. #}
WITH attributes AS (
  SELECT * FROM {{ t.named }} WHERE role = 'attribute'
),

protected AS (
  SELECT * FROM {{ t.named }} WHERE role = 'protected'
),

associated AS (
  SELECT attributes.*, target, tells, is_told, has_marker
  FROM {{ t.associations }} AS associations
  JOIN attributes ON attributes.field = associations.field
),

with_outcome AS (
  SELECT associated.field, associated.name, CASE
    WHEN associated.holds = 'decision' THEN 'gives_outcome_away'
{% if spec.outcome.is_amount %}
    -- A few levels may well set an amount, as grades do. `about_echoes` tells those from bands of it.
    WHEN associated.scaled AND associated.measures <> 'merit' AND distinct_values > {{ most_levels }}
      THEN 'may_be_outcome'
{% else %}
    -- If one value covers 90% of an outcome, it records that outcome, unless it is a grade. A cut-off may be the rule.
    WHEN has_marker AND (associated.scaled OR associated.measures <> 'merit') THEN 'gives_outcome_away'
    WHEN has_marker OR (NOT associated.scaled AND associated.measures <> 'merit') THEN 'may_be_outcome'
{% endif %}
    ELSE 'settles_outcome'
  END AS kind
  FROM associated
  JOIN {{ t.spreads }} AS spreads ON spreads.field = associated.field
  WHERE target = {{ model.outcome.number }} AND tells >= CASE WHEN associated.holds = 'decision' THEN 0.25 ELSE 0.9 END
),

plain AS (
  SELECT *, 2 * CASE WHEN scaled THEN distinct_values ELSE unique_levels END > present AS is_mostly_unique,
    scaled AND is_whole AND measures = '' AS may_be_labels, plain_high - plain_low AS span
  FROM {{ t.spreads }}
  WHERE role = 'attribute' AND treated_as IN ('numbers', 'nominal')
),

labels AS (
  SELECT field, name, CASE
    WHEN holds = 'names' THEN CASE WHEN NOT scaled AND distinct_values + unique_levels >= 5 THEN 'names' END
    WHEN holds = 'identifier' AND is_mostly_unique THEN CASE WHEN present >= {{ enough_rows }} THEN 'identifier' END
    -- Long numbers that never repeat are ids, if real amounts this dense would have ten equal pairs by chance.
    WHEN may_be_labels AND plain_low >= 1000 AND commonest = 1 AND present >= 100 AND present * present >= 20 * span
      THEN 'identifier'
    WHEN is_mostly_unique OR NOT scaled OR NOT is_whole OR distinct_values <= 2 THEN NULL
    WHEN holds <> '' THEN 'codes'
    -- A few long numbers that many people share are codes, unless they are round or run on from each other.
    WHEN may_be_labels AND plain_low >= 100 AND distinct_values <= least({{ most_levels }}, present / 10e0)
      AND 2 * round_values < distinct_values AND span >= 3 * distinct_values THEN 'codes'
  END AS kind
  FROM plain
)

SELECT attributes.field,
  {{ notice({"protected_attribute": "attributes.name = protected.name", "named_like_protected": "TRUE"},
    column="attributes.name", topic="protected.characteristic", other="protected.name") }}
FROM attributes
CROSS JOIN protected
WHERE attributes.name = protected.name
  OR (attributes.characteristic <> '' AND attributes.characteristic = protected.characteristic)

UNION ALL SELECT field, {{ notice("named_as_protected", column="name", topic="characteristic") }}
FROM attributes
WHERE is_seldom_lawful AND characteristic NOT IN (SELECT characteristic FROM protected)
  AND name NOT IN (SELECT name FROM protected)

UNION ALL SELECT associated.field,
  {{ notice("tells_protected", column="associated.name", other="protected.name") }}
FROM associated
JOIN protected ON protected.field = associated.target
WHERE is_told >= 0.75 OR tells >= CASE WHEN associated.scaled THEN 0.9 ELSE 0.75 END

UNION ALL SELECT field, {{ notice({"records_outcome": "kind = 'gives_outcome_away'",
    "may_be_outcome": "kind = 'may_be_outcome'", "settles_outcome": "TRUE"},
  column="name", how="'all but settles the outcome by itself'") }}
FROM with_outcome

UNION ALL SELECT field, {{ notice({"names_attribute": "kind = 'names'",
  "identifier_attribute": "kind = 'identifier'", "codes_attribute": "TRUE"}, column="name") }}
FROM labels WHERE kind IS NOT NULL
