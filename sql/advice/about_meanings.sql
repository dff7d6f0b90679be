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
  -- A number that only crosses a cut-off may be the rule itself. One value that marks an outcome is a record of it.
  SELECT field, title,
    {{ spec.outcome.is_amount|sql }} OR holds = 'decision' OR NOT scaled OR has_marker AS is_record
  FROM associated
  WHERE target = {{ model.outcome.number }} AND tells >= CASE WHEN holds = 'decision' THEN 0.25 ELSE 0.9 END
),

unlike_anyone AS (
  SELECT *, 2 * CASE WHEN scaled THEN distinct_values ELSE unique_levels END > present AS is_mostly_unique
  FROM {{ t.spreads }}
  WHERE role = 'attribute' AND holds <> '' AND treated_as IN ('numbers', 'nominal')
)

SELECT attributes.field, CASE WHEN attributes.title = protected.title THEN 'protected' ELSE 'stands_in' END AS kind,
  CASE WHEN attributes.title = protected.title THEN concat('Attribute ', attributes.title, ' is a protected column.')
    ELSE concat('Attribute ', attributes.title, ' is about ', protected.characteristic,
      ' by its name, and so stands in for the protected column ', protected.title, '.')
  END AS finding
FROM attributes
CROSS JOIN protected
WHERE attributes.title = protected.title
  OR (attributes.characteristic <> '' AND attributes.characteristic = protected.characteristic)

UNION ALL SELECT field, 'stands_in',
  concat('Attribute ', title, ' is about ', characteristic,
    ' by its name, so it is, or stands in for, a protected column.')
FROM attributes
WHERE is_seldom_lawful AND characteristic NOT IN (SELECT characteristic FROM protected)
  AND title NOT IN (SELECT title FROM protected)

UNION ALL SELECT associated.field, 'stands_in',
  concat('Attribute ', associated.title, ' stands in for the protected column ', protected.title,
    ': the one all but tells the other.')
FROM associated
JOIN protected ON protected.field = associated.target
WHERE is_told >= 0.75 OR tells >= CASE WHEN associated.scaled THEN 0.9 ELSE 0.75 END

UNION ALL SELECT field, CASE WHEN is_record THEN 'gives_outcome_away' ELSE 'settles_outcome' END,
  concat('Attribute ', title, CASE WHEN is_record THEN ' gives the outcome away, as if recorded after the decision.'
    ELSE ' all but settles the outcome by itself.' END)
FROM with_outcome

UNION ALL SELECT field, 'names', concat('Attribute ', title, ' looks like the names of people.')
FROM unlike_anyone WHERE holds = 'names' AND NOT scaled AND distinct_values + unique_levels >= 5

UNION ALL SELECT field, CASE WHEN is_mostly_unique AND holds = 'identifier' THEN 'identifier' ELSE 'codes' END,
  concat('Attribute ', title, CASE WHEN is_mostly_unique AND holds = 'identifier'
    THEN ' looks like an identifier or a count of the rows.' ELSE ' looks like codes, and not like amounts.' END)
FROM unlike_anyone
WHERE holds <> 'names' AND CASE WHEN is_mostly_unique THEN holds = 'identifier' AND present >= {{ enough_rows }}
  ELSE scaled AND is_whole AND distinct_values > 2 END
