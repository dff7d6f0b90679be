{# Each attribute, protected column and outcome of numbers, with what the spec says of it and what its name suggests. #}
SELECT * FROM (VALUES
{% for field in looked_at %}
{% if field.role == "protected" %}
{% set group = spec.protected[field.name] %}
{% set treated_as = "bands" if group.edges else "named groups" if group.groups else "groups" %}
{% elif field.rule %}
{% set treated_as = "numbers" %}
{% elif field.kind in ("date", "timestamp") and field.type == "numeric" %}
{% set treated_as = "dates" %}
{% elif field.type == "numeric" %}
{% set treated_as = "clamped" if field.attribute.range else "numbers" %}
{% else %}
{% set treated_as = field.type %}
{% endif %}
  ({{ field.number }}, {{ field.name|sql }}, {{ field.role|sql }}, {{ treated_as|sql }}, {{ field.scaled|sql }},
    {{ headers.holds(field.name)|sql }}, {{ headers.characteristic(field.name)|sql }},
    {{ headers.is_seldom_lawful(field.name)|sql }}, {{ headers.measures(field.name)|sql }},
    {{ headers.kinship(field.name, model.outcome.name)|sql }}){{ "," if not loop.last }}
{% endfor %}
) AS listed (field, name, role, treated_as, scaled, holds, characteristic, is_seldom_lawful, measures, kinship)
