{# The source as an audit stored it, excluded rows included, so that another spec can be tried on the same rows. #}
{# The columns that are named in `as_written` get back the text that the source had, and then any type in `cast_to`. #}
{# Where `[where]` left gaps, `row_column` has each row's number in the source. #}
{% set source_row = "coalesce(kept.source_row, row_number() OVER (ORDER BY stored_rows.id))" %}
SELECT
{% for column in model.source_columns %}
{% set stored = "stored_rows." ~ model.stored_name(column.name)|name %}
{% if column.name in as_written %}
{% set stored = "coalesce(kept.written_%d, %s)" % (loop.index, d.as_text(stored, column.kind)) %}
{% endif %}
{% if column.name in cast_to %}
{% set stored = "CAST(%s AS %s)" % (stored, cast_to[column.name]) %}
{% endif %}
  {{ stored }} AS {{ column.name|name }}{{ "," if not loop.last }}
{% endfor %}
{% if row_column %}
  , {{ source_row if model.id else "stored_rows.id" }} AS {{ row_column }}
{% endif %}
FROM (
  SELECT * FROM {{ r.individuals }}
  UNION ALL
  SELECT id{% for shown in model.names_beside(["id", "reason"]).values() %}, {{ shown|name }}{% endfor %}

  FROM {{ r.excluded }}
) AS stored_rows
{% if as_written or in_source_order %}
LEFT JOIN (
  SELECT id, max(CASE WHEN part = 'row number' THEN CAST(written AS BIGINT) END) AS source_row
{% for column in model.source_columns %}
{% if column.name in as_written %}
    , max(CASE WHEN column_name = {{ column.name|sql }} THEN written END) AS written_{{ loop.index }}
{% endif %}
{% endfor %}
  FROM {{ r.cells }} GROUP BY id
) AS kept ON kept.id = stored_rows.id
{% endif %}
{{ d.stored_order(source_row if in_source_order else "stored_rows.id") }}
