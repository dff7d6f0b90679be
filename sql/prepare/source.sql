{# One copy of the source, typed and with an id, so that every later step sees the same rows. #}
SELECT {{ id_of_row(model, t[model.rows]) }} AS id
{% for stored, column in model.stored.items() %}
{% set stand_ins = model.stand_ins.get(column.name) %}
  , {{ stood_in(stand_ins) if stand_ins else typed(column, t[model.rows]) }} AS {{ stored|name }}
{% endfor %}
{% for stand_ins in model.stand_ins.values() %}
  , {{ listed_text(stand_ins) }} AS {{ stand_ins.listed }}
{% endfor %}
FROM {{ numbered_rows(model, t[model.rows]) }}
