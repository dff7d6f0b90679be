{# The rows that meet every condition of `[where]`. They are numbered first, so each keeps its number in the source. #}
SELECT {{ where.columns|map(attribute="name")|map("name")|join(", ") }}
{% if where.needs_numbers %}
  , {{ where.row_column }}
{% endif %}
FROM {{ with_values(where, t.raw, numbered=where.needs_numbers and not where.is_numbered) }}
WHERE TRUE
{% for c in where.tested %}
  AND {{ is_within(where, c) if c.bounds else is_listed(c, written(c.column)) }}
{% endfor %}
