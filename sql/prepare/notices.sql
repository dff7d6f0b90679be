{# What the user must fix (error), should check (warning) or may want to know (notice). #}
{% call(part) union_over(parts) %}
SELECT * FROM {{ t[part] }}
{% endcall %}
{% for row in of_reading %}
UNION ALL SELECT {{ row.values()|map("sql")|join(", ") }}
{% endfor %}
