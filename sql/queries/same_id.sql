{# The condition that pairs the rows of two audits. Where only one has ids of text, both are read as text. #}
{% if same_kind %}
second_audit.id = first_audit.id
{%- else %}
{{ d.to_text("second_audit.id") }} = {{ d.to_text("first_audit.id") }}
{%- endif %}
