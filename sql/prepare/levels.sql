{# The code of each spelling: 1 or 0 for an outcome, a rank for an ordinal, and otherwise from 1 for the commonest. #}
{% from "kinds/binned.sql" import band %}
{% set no_text = d.null("text") %}
{# In a column with bands, a listed 8888 must also match "8,888", which would otherwise fall in a band. #}
{% macro key_of_spelling() -%}
CASE WHEN FALSE THEN {{ no_text }}
{% for field in model.banded %}
{% for number, key in field.listed_numbers %}
        WHEN spellings.field = {{ field.number }} AND spellings.number = {{ number|sql }} THEN {{ key|sql }}
{% endfor %}
{% endfor %}
        ELSE {{ label("spellings.folded") }} END
{%- endmacro %}
WITH with_groups AS (
  -- `under` is the spec's key that lists a value. A value in a group or a band takes that name as its folded text.
{% if model.meanings or model.banded %}
  SELECT field, coding, written, people, under, listed_key,
    {{ d.by_code_point("coalesce(group_name, band)") }} AS group_name,
    {{ d.by_code_point("coalesce(folded_name, band, folded)") }} AS folded
  FROM (
    SELECT spellings.*, under, listed_key, group_name, folded_name,
      CASE WHEN FALSE THEN {{ no_text }}
{% for field in model.banded %}
        WHEN spellings.field = {{ field.number }} THEN CASE {{ band("number", field.edges) }}
{% for name in field.bands %}
          WHEN {{ loop.index }} THEN {{ name|sql }}
{% endfor %}
        END
{% endfor %}
      END AS band
    FROM {{ t.spellings }} AS spellings
    LEFT JOIN {{ (model.meanings + [(0, "", "", "", "")])|values }}
      AS listed (field, listed_key, under, group_name, folded_name)
      ON listed.field = spellings.field AND listed_key = {{ key_of_spelling() }}
    WHERE folded IS NOT NULL AND coalesce(under, '') <> 'missing_values'
  ) AS with_meanings
{% if model.banded %}
  -- Among numbers, a marker such as NA is missing.
  WHERE field NOT IN ({{ model.banded|join(", ", attribute="number") }})
    OR coalesce(group_name, band) IS NOT NULL OR NOT {{ is_marker("folded") }}
{% endif %}
{% else %}
  SELECT *, {{ no_text }} AS under, {{ no_text }} AS listed_key, {{ no_text }} AS group_name
  FROM {{ t.spellings }} WHERE folded IS NOT NULL
{% endif %}
),

matched AS (
  SELECT with_groups.*, declared.place,
    sum(people) OVER (PARTITION BY with_groups.field, folded) AS level_people
  FROM with_groups
  LEFT JOIN {{ t.declared }} AS declared
    ON declared.field = with_groups.field AND declared.label = {{ label("with_groups.folded") }}
),

marked AS (
  SELECT *, coding = 'nominal' AND level_people = 1 AS is_unique FROM matched
)

SELECT field, written, folded, people, place, under, listed_key, group_name,
  CAST(CASE
    WHEN coding = 'verdict' THEN CASE
      WHEN place IS NOT NULL THEN 1
      WHEN under = 'negative' THEN 0
      WHEN {{ is_marker("folded") }} THEN NULL
{% for field in model.fields if field.listed_under("negative") %}
      -- A value in neither of its lists is -1, which leaves the row out.
      WHEN field = {{ field.number }} THEN -1
{% endfor %}
      ELSE 0
    END
    -- A value that is not in an ordinal's order is -1, which stops the run.
    WHEN coding = 'rank' THEN CASE WHEN place IS NOT NULL THEN place WHEN NOT {{ is_marker("folded") }} THEN -1 END
    -- A level that only one row has matches nobody, so it needs no code of its own.
    WHEN is_unique THEN -1
    -- Such levels can be as many as the rows. Each gets a partition to itself, so that they are never sorted together.
    ELSE dense_rank() OVER (
      PARTITION BY field, CASE WHEN is_unique THEN folded END ORDER BY level_people DESC, folded
    )
  END AS INTEGER) AS code
FROM marked
