{# The span of each numeric attribute, which divides its differences, side by side in one row. #}
SELECT
{% for a in model.numbers %}
  max(CASE WHEN position = {{ a.number }} THEN span END) AS {{ a.span }},
{% endfor %}
  count(*) AS attributes
FROM {{ t.attributes }}
