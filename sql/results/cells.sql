{# What typing the source lost, so that a rerun can start from the source's own text. #}
{% set no_text = d.null("text") %}
{% set no_id %}(SELECT min(id) FROM {{ t.coded }} WHERE FALSE){% endset %}
SELECT id, {{ d.to_text("'cell'") }} AS part, {{ no_text }} AS column_name, {{ no_text }} AS written
FROM {{ t.coded }} WHERE FALSE
{% if model.delimiter is not none %}
UNION ALL SELECT {{ no_id }}, 'delimiter', {{ no_text }}, {{ model.delimiter|sql }}
{% endif %}
{% for column in model.retyped %}
{% if model.delimiter is none %}
{% set part = "number column" if column.name in model.stand_ins and not column.reading else "text column" %}
UNION ALL SELECT {{ no_id }}, {{ part|sql }}, {{ column.name|sql }}, {{ no_text }}
{% endif %}
UNION ALL SELECT id, 'cell', {{ column.name|sql }}, written_{{ loop.index }}
FROM {{ t.originals }} WHERE written_{{ loop.index }} IS NOT NULL
{% endfor %}
{% if model.keeps_row_order %}
UNION ALL SELECT id, 'row number', {{ no_text }}, {{ d.to_text("source_row") }}
FROM {{ t.originals }} WHERE source_row IS NOT NULL
{% endif %}
