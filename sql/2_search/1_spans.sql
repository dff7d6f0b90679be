{# The scale of every number, side by side in one row. #}
SELECT count(*) AS attributes
{% for a in layout.numbers %}
  {% for column in ("span", "centre") %}, max(CASE WHEN position = {{ a.number }} THEN {{ column }} END) AS {{ column }}_{{ a.number }}{% endfor %}

{% endfor %}
{% for a in layout.key_numbers %}
  , max(CASE WHEN position = {{ a.number }} THEN low END) AS low_{{ a.number }}
{% endfor %}
FROM {{ t.attributes }}
