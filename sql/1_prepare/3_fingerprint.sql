{# A sum of the rows' digests, so that it does not depend on their order. #}
{% set cells = [d.to_text("id")] %}
{% for stored in model.stored|sort %}
{% do cells.append("coalesce(%s, '')" % d.as_text(stored|name, model.stored[stored].kind)) %}
{% endfor %}
SELECT md5({{ d.to_text("sum(CAST(%s AS DECIMAL(38, 0)))" % d.hash60(d.concatenated(cells))) }}) AS fingerprint, count(*) AS source_rows
FROM {{ t.source }}
