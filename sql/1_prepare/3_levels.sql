{#
  Every spelling in every column that is compared as text, with the code that stands for it:
  a rank for an ordinal, 1 or 0 for an outcome, and for the rest a number by falling frequency.
#}
{% from "macros/text.sql" import folded, label, is_marker, spelling with context %}
WITH spellings AS (
{% for field in model.labelled %}
  {{ "UNION ALL " if not loop.first }}SELECT {{ field.number }} AS field, {{ field.coding|sql }} AS coding, {{ spelling(d.as_text(field.stored|name, field.kind)) }} AS written, count(*) AS people
  FROM {{ t.source }} GROUP BY {{ d.grouping(field.stored|name, field.kind) }}
{% endfor %}
),
folded_spellings AS (
  SELECT *, {{ d.by_code_point(folded("written")) }} AS folded
  FROM (SELECT field, coding, written, CAST(sum(people) AS BIGINT) AS people FROM spellings GROUP BY field, coding, written) AS merged
),
counted AS (
  SELECT *, sum(people) OVER (PARTITION BY field, folded) AS level_people
  FROM folded_spellings WHERE folded IS NOT NULL
),
declared AS (
  SELECT field, {{ d.by_code_point(label("folded")) }} AS label, min(place) AS place
  FROM (
    SELECT field, place, {{ folded("written") }} AS folded
    FROM (VALUES
{% for field, place, written in model.declared %}
      ({{ field }}, {{ place }}, {{ written|sql }}){{ "," if not loop.last }}
{% endfor %}
    ) AS named (field, place, written)
  ) AS folded_names
  GROUP BY 1, 2
),
matched AS (
  SELECT counted.*, declared.place
  FROM counted LEFT JOIN declared ON declared.field = counted.field AND declared.label = {{ label("counted.folded") }}
)
SELECT field, written, folded, people, place,
  CAST(CASE
    WHEN coding = 'verdict' THEN CASE WHEN place IS NOT NULL THEN 1 WHEN NOT {{ is_marker("folded") }} THEN 0 END
    WHEN coding = 'rank' THEN CASE WHEN place IS NOT NULL THEN place WHEN NOT {{ is_marker("folded") }} THEN -1 END
    WHEN coding = 'nominal' AND level_people = 1 THEN -1
    -- Loners need no rank: each is a partition of its own, so that no single one has to hold them all.
    ELSE dense_rank() OVER (
      PARTITION BY field, CASE WHEN coding = 'nominal' AND level_people = 1 THEN folded END
      ORDER BY level_people DESC, folded)
  END AS INTEGER) AS code
FROM matched
