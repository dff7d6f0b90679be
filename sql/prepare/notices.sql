{# What the user must fix (error), should check (warning) or may want to know (notice). #}
SELECT * FROM {{ t.about_rows }}
UNION ALL SELECT * FROM {{ t.about_labels }}
UNION ALL SELECT * FROM {{ t.about_spellings }}
UNION ALL SELECT * FROM {{ t.about_columns }}
{% for part in model.further_notices %}
UNION ALL SELECT * FROM {{ t[part] }}
{% endfor %}
{% for row in model.notice_rows %}
UNION ALL SELECT {{ row.values()|map("sql")|join(", ") }}
{% endfor %}
