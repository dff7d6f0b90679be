{# Every spelling in every column that is compared as text, with how many people have it. #}
{# The number that a spelling stands for, in a protected column that has bands. #}
{% macro number(field) -%}
{% if not field.edges %}
CAST(NULL AS {{ d.double }})
{%- elif field.band_reading %}
{{ number_in("min(" ~ d.as_text(field.stored|name, "text") ~ ")", field.band_reading) }}
{%- else %}
min({{ stored_number(field) }})
{%- endif %}
{%- endmacro %}
WITH found AS (
{% for field in model.labelled %}
  SELECT {{ field.number }} AS field, {{ field.coding|sql }} AS coding,
    {{ spelling(text_of(field.stored, field.kind, field.stand_ins)) }} AS written, count(*) AS people
{% if model.banded %}
    , {{ number(field) }} AS number
{% endif %}
  FROM {{ t.source }}
  GROUP BY {{ d.grouping(field.stored|name, field.kind) }}{{ ", " ~ field.stand_ins.listed if field.stand_ins }}
  {{ "UNION ALL" if not loop.last }}
{% else %}
  SELECT 0 AS field, 'none' AS coding, {{ d.null("text") }} AS written, 0 AS people WHERE FALSE
{% endfor %}
),

merged AS (
  SELECT *, {{ folded("written") }} AS folded
  FROM (
    SELECT field, coding, written, CAST(sum(people) AS BIGINT) AS people{{ ", min(number) AS number" if model.banded }}
    FROM found
    GROUP BY field, coding, written
  ) AS counted
),

named AS (
  -- A value that differs only in form from one that the spec lists, as `approved.` does, counts as that value.
  SELECT field, plain, min(folded) AS folded
  FROM (
    SELECT field, folded, {{ d.by_code_point(plain_form("folded")) }} AS plain
    FROM (
      SELECT field, {{ folded("written") }} AS folded
      FROM (VALUES
{% for field in model.labelled if field.role != "attribute" %}
{% for label in field.labels + field.listed|map(attribute="label")|list %}
        ({{ field.number }}, {{ label|string|sql }}),
{% endfor %}
{% endfor %}
        (0, '')
      ) AS listed (field, written)
    ) AS folded_names
  ) AS plain_names
  GROUP BY field, plain
  HAVING count(DISTINCT folded) = 1
)

SELECT merged.field, coding, written, people,{{ " number," if model.banded }}
  {{ d.by_code_point("coalesce(named.folded, merged.folded)") }} AS folded
FROM merged
LEFT JOIN named ON named.field = merged.field AND plain = {{ d.by_code_point(plain_form("merged.folded")) }}
