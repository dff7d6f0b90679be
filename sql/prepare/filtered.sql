{# The rows that meet every condition of `[where]`. They are numbered first, so each keeps its number in the source. #}
{% from "prepare/formulas/conditions.sql" import is_listed, is_within, with_values, written %}
SELECT
{% for column in where.columns %}
  {{ column.name|name }}{{ "," if not loop.last }}
{% endfor %}
{% if where.needs_numbers %}
  , {{ where.row_column }}
{% endif %}
FROM {{ with_values(where, t.raw, numbered=where.needs_numbers and not where.is_numbered) }}
WHERE TRUE
{% for c in where.tested %}
  AND {{ is_within(where, c) if c.bounds else is_listed(c, written(c)) }}
{% endfor %}
