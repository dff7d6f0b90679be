{# The source without the values that the spec lists, so that a survey sees only the numbers around them. #}
SELECT
{% for column in columns %}
{% if column.name in keys %}
{% set text = d.as_text(d.cell(column), "text") %}
  CASE WHEN NOT {{ is_among(key(text), keys[column.name]) }} THEN {{ text }} END AS {{ column.name|name }}
{% else %}
  {{ column.name|name }}
{% endif %}
  {{- "," if not loop.last }}
{% endfor %}
FROM {{ relation }}
