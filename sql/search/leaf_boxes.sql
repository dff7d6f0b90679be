{# The box of each leaf: the interval of each number, and the bits of all the levels, among its candidates. #}
SELECT
{% for a in layout.numbers %}
  min({{ a.slot }}) AS {{ a.low }}, max({{ a.slot }}) AS {{ a.high }},
{% endfor %}
{% for mask in layout.all_masks %}
  bit_or({{ mask.name }}) AS {{ mask.name }},
{% endfor %}
{% for limit in search.limits %}
  min({{ limit.value }}) AS {{ limit.value }},
{% endfor %}
  max(split) AS first_split,
  leaf AS node{% for column in search.strata %}, {{ column }}{% endfor %}

FROM {{ t.points }}
WHERE is_candidate
GROUP BY leaf{% for column in search.strata %}, {{ column }}{% endfor %}
