{#
  Keep what a rerun needs and `source` loses: each cell's text where its typed value is spelled differently, and each
  row's number where the ids do not give the order.
#}
WITH compared AS (
  SELECT {{ id_of_row(model, t[model.rows]) }} AS id,
{% for column in model.retyped %}
    {{ lost_spelling(model, column, t[model.rows]) }} AS written_{{ loop.index }},
{% endfor %}
    {{ row_number(model) if model.keeps_row_order else 0 }} AS place_in_source
  FROM {{ numbered_rows(model, t[model.rows]) }}
),

moved AS (
{% if model.keeps_row_order %}
  SELECT *, nullif(place_in_source, row_number() OVER (ORDER BY id)) AS source_row FROM compared
{% else %}
  SELECT *, CAST(NULL AS BIGINT) AS source_row FROM compared
{% endif %}
)

SELECT * FROM moved
WHERE source_row IS NOT NULL
{% if model.retyped %}
  OR coalesce({% for column in model.retyped %}written_{{ loop.index }}, {% endfor %}NULL) IS NOT NULL
{% endif %}
