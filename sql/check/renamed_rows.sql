{# The new rows, numbered, under the audit's column names, with each label spelled as the audit would have stored it. #}
SELECT
{% for column in columns %}
{% set text = written(column.found) if column.found %}
{% if not column.found %}
  {{ d.null("text") }}
{% elif not column.is_label %}
  {{ d.cell(column.found) }}
{% elif column.stored.kind == "text" %}
  {{ text }}
{% else %}
  CASE WHEN {{ is_missing(text) }} THEN NULL
{% if column.reading %}
    WHEN {{ fits(text, column.reading) }} THEN {{ respelled(text, column.reading) }}
{% endif %}
{% for word, meaning in column.synonyms.items() %}
    WHEN lower(trim({{ text }})) = {{ word|sql }} THEN {{ meaning|sql }}
{% endfor %}
    ELSE {{ text }} END
{% endif %}
    AS {{ column.stored.name|name }},
{% endfor %}
{# A warehouse's rows have no order to keep, and Spark numbers them only in some order. #}
{% set first = columns|map(attribute="found")|select|first %}
  CAST(row_number() OVER ({{ "ORDER BY " ~ d.to_text(d.cell(first)) if source.is_remote }}) AS BIGINT)
    AS {{ place|name }}
FROM {{ source.relation }}
