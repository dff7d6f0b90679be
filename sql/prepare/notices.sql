{# What the user must fix (error), should check (warning) or may want to know (notice). #}
{% for part in parts %}
{{ "UNION ALL " if not loop.first }}SELECT * FROM {{ t[part] }}
{% endfor %}
{% for row in model.notice_rows %}
UNION ALL SELECT {{ row.values()|map("sql")|join(", ") }}
{% endfor %}
