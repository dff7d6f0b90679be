{# The box of each parent, which encloses those of its children. #}
SELECT
{% for a in layout.numbers %}
  min({{ a.low }}) AS {{ a.low }}, max({{ a.high }}) AS {{ a.high }},
{% endfor %}
{% for mask in layout.all_masks %}
  bit_or({{ mask.name }}) AS {{ mask.name }},
{% endfor %}
{% for limit in search.limits %}
  min({{ limit.value }}) AS {{ limit.value }},
{% endfor %}
  max(split) AS first_split,
  parent AS node{% for column in search.strata %}, {{ column }}{% endfor %}

FROM {{ t[children] }}
GROUP BY parent{% for column in search.strata %}, {{ column }}{% endfor %}
