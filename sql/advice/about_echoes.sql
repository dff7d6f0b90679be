{#
  Attributes that follow an outcome of numbers closely. One that is the outcome in another form would hide its gaps,
  but a cause may follow it just as closely, and values seldom show which came first. So most give a question.
#}
WITH usual AS (
  -- Without outliers, which would decide a correlation by themselves.
  SELECT id, spreads.field, value, (value - bulk_low) / (bulk_high - bulk_low) AS part
  FROM {{ t.unpivoted }} AS unpivoted
  JOIN {{ t.spreads }} AS spreads ON spreads.field = unpivoted.field
  WHERE treated_as IN ('numbers', 'clamped') AND bulk_high - bulk_low BETWEEN 1e-100 AND 1e100
    AND value BETWEEN 2 * bulk_low - bulk_high AND 2 * bulk_high - bulk_low
),

outcomes AS (
  SELECT *, row_number() OVER (ORDER BY {{ d.hash60(d.to_text("id")) }}) AS place
  FROM usual WHERE field = {{ model.outcome.number }}
),

peers AS (
  -- Everyone, and then those who are equal in one attribute: a compa-ratio follows pay only within a grade.
  SELECT id, 0 AS given, 0e0 AS level FROM outcomes
  UNION ALL
  SELECT outcomes.id, unpivoted.field, unpivoted.value
  FROM outcomes JOIN {{ t.unpivoted }} AS unpivoted ON unpivoted.id = outcomes.id
  WHERE place <= {{ paired_rows }} AND unpivoted.field IN ({{ model.weighted|join(", ", attribute="number") }})
),

points AS (
  SELECT usual.id, usual.field, FALSE AS in_logs, usual.part AS x, outcomes.part AS y,
    usual.value = outcomes.value AS is_equal
  FROM usual JOIN outcomes ON outcomes.id = usual.id
  UNION ALL
  SELECT usual.id, usual.field, TRUE, ln(usual.value), ln(outcomes.value), FALSE
  FROM usual JOIN outcomes ON outcomes.id = usual.id
  WHERE usual.value > 0 AND outcomes.value > 0
),

pooled AS (
  SELECT field, given, bool_and(is_equal) AS is_equal, sum(people - 1) AS freedom,
    sum(people * xx) AS xx, sum(people * xy) AS xy, sum(people * yy) AS yy
  FROM (
    SELECT field, given, in_logs, bool_and(is_equal) AS is_equal, count(*) AS people,
      var_pop(x) AS xx, covar_pop(x, y) AS xy, var_pop(y) AS yy
    FROM points JOIN peers ON peers.id = points.id
    WHERE field <> given
    GROUP BY field, given, in_logs, level
  ) AS among_peers
  GROUP BY field, given, in_logs
),

fitted AS (
  SELECT field, given, is_equal, xy / nullif(xx, 0) * xy / nullif(yy, 0) AS explained
  FROM pooled
  WHERE freedom >= {{ enough_rows + 10 }} AND xx > 1e-9 AND yy > 1e-9
),

in_step AS (
  SELECT fitted.field, min(given) AS given, max(explained) AS explained,
    bool_or((is_equal AND given = 0) OR kinship = 'same') AS is_copy
  FROM fitted
  JOIN {{ t.spreads }} AS spreads ON spreads.field = fitted.field
  WHERE CASE
    WHEN is_equal AND given = 0 THEN TRUE
    WHEN measures = 'merit' THEN FALSE
    WHEN kinship <> '' THEN explained >= 0.1
    WHEN distinct_values <= CASE WHEN is_whole THEN {{ most_levels }} ELSE 20 END THEN FALSE
    -- Many sets of peers are tried, so a fit among peers must be closer to rule out chance.
    ELSE explained >= CASE WHEN given > 0 THEN 0.85 ELSE 0.5 END
  END
  GROUP BY fitted.field
),

levels AS (
  SELECT unpivoted.field, given, level, count(*) AS people, min(part) AS low, max(part) AS high,
    lag(max(part)) OVER (PARTITION BY unpivoted.field, given, level ORDER BY min(part), max(part)) AS previous_high
  FROM outcomes
  JOIN peers ON peers.id = outcomes.id
  JOIN {{ t.unpivoted }} AS unpivoted ON unpivoted.id = outcomes.id
  WHERE unpivoted.value IS NOT NULL
  GROUP BY unpivoted.field, given, level, unpivoted.value
),

bands AS (
  -- Bands that were cut from the outcome meet end to end, among everyone or, say, within each department.
  SELECT field, min(given) AS given FROM (
    SELECT field, given FROM (
      SELECT field, given, sum(people) AS people, bool_and(coalesce(low >= previous_high, TRUE)) AS is_ordered,
        count(CASE WHEN people >= 5 THEN 1 END) >= 2 AND sum(high - low) > 0.8 * (max(high) - min(low)) AS is_cut
      FROM levels
      GROUP BY field, given, level
    ) AS among_peers
    GROUP BY field, given
    HAVING bool_and(is_ordered) AND 2 * sum(CASE WHEN is_cut THEN people ELSE 0 END) > sum(people)
  ) AS cut
  WHERE field IN (SELECT field FROM {{ t.named }} WHERE measures <> 'merit')
  GROUP BY field
),

gaps AS (
  -- A row for each sign of a gap between groups. If the rows are only a sample, a gap is assumed.
  SELECT 1 AS found FROM {{ t.attributes }} WHERE individuals >= {{ sample_rows }}
{% for column in model.protected %}
  UNION ALL SELECT 1 FROM (
    SELECT given, {{ column.slot }} AS member_of,
      part - avg(part) OVER (PARTITION BY given, level) AS excess,
      count(*) OVER (PARTITION BY given, level, {{ column.slot }}) * 1e0
        / count(*) OVER (PARTITION BY given, level) AS own_share
    FROM outcomes
    JOIN peers ON peers.id = outcomes.id
    JOIN {{ t.unpivoted }} AS unpivoted ON unpivoted.id = outcomes.id AND unpivoted.field = outcomes.field
  ) AS against_peers
  GROUP BY given, member_of
  -- A group is two standard errors from its peers.
  HAVING sum(excess) * sum(excess) > 4 * avg(excess * excess) * sum(1 - own_share) + 1e-9
{% endfor %}
),

suspects AS (
  SELECT field, given, is_copy, explained, 'moves in step with the outcome' AS how FROM in_step
  UNION ALL SELECT field, given, FALSE, 0e0, 'cuts the outcome into bands' FROM bands
),

judged AS (
  -- What explains nearly everything makes any verdict look certain, even where no gap shows yet.
  SELECT suspects.field, named.name, is_copy, explained >= 0.9 OR gaps_found > 0 AS is_at_stake,
    CASE WHEN given > 0 THEN concat(how, ' among people with the same ', {{ quoted("shared.name") }}) ELSE how END
      AS how
  FROM suspects
  JOIN {{ t.named }} AS named ON named.field = suspects.field
  LEFT JOIN {{ t.named }} AS shared ON shared.field = suspects.given
  CROSS JOIN (SELECT count(*) AS gaps_found FROM gaps) AS counted
  WHERE named.role = 'attribute'
)

SELECT field, {{ notice({"copies_outcome": "is_copy", "may_be_outcome": "is_at_stake", "settles_outcome": "TRUE"},
  "how", column="name") }}
FROM judged
