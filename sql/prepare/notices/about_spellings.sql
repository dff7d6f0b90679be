{# Spellings that were merged, and values that may not mean what they are taken for. #}
WITH merged AS (
  SELECT name, {{ d.joined(quoted("written"), " = ", d.by_code_point("written")) }} AS spellings,
    row_number() OVER (PARTITION BY name ORDER BY min(folded)) AS place
  FROM (SELECT DISTINCT name, folded, written FROM {{ t.titled_levels }} WHERE group_name IS NULL) AS spellings
  GROUP BY name, folded
  HAVING count(*) > 1
),

doubtful AS (
  SELECT name, coding = 'verdict' AS is_negative,
    {{ with_count("min(written)", "CAST(sum(people) AS BIGINT)") }} AS counted,
    count(*) OVER (PARTITION BY field) AS kinds,
    row_number() OVER (PARTITION BY field ORDER BY sum(people) DESC, {{ d.by_code_point("min(written)") }}) AS place
  FROM {{ t.titled_levels }}
  WHERE (coding = 'verdict' AND code = 0 AND under IS NULL)
    OR (coding IN ('nominal', 'group') AND {{ is_marker("folded") }})
  GROUP BY field, name, coding, {{ label("folded") }}
),

fractions AS (
  SELECT name, folded, written, {{ d.try_cast("folded", "double") }} AS number
  FROM {{ t.titled_levels }}
  WHERE coding IN ('nominal', 'group') AND group_name IS NULL AND {{ d.matches("folded", "-?[0-9]+[.][0-9]+") }}
),

equal_as_numbers AS (
  SELECT name, concat({{ quoted("min(written)") }}, ' and ', {{ quoted("max(written)") }}) AS example
  FROM fractions
  GROUP BY name, number
  HAVING count(DISTINCT folded) > 1
)

SELECT {{ notice("merged_spellings", column="name", spellings=listed("spellings")) }}
FROM merged GROUP BY name

-- A spec that was written for two outcomes says nothing of a third, such as a withdrawal or a new kind of approval.
UNION ALL SELECT {{ notice({"counted_as_negative": "is_negative", "counted_as_category": "TRUE"}, column="name",
  counted=listed("counted")) }}
FROM (SELECT DISTINCT name, is_negative, counted, place FROM doubtful WHERE NOT is_negative OR kinds > 1) AS doubts
GROUP BY name, is_negative

UNION ALL SELECT {{ notice("equal_as_numbers", column="name", example="min(example)") }}
FROM equal_as_numbers GROUP BY name
