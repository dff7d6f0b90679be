{# The box of each node: the interval of each number, and the bits of all the levels, among the candidates under it. #}
{# A leaf encloses points. Any other node encloses the boxes of the level `children`. #}
{% set node = "parent" if children else "leaf" %}
SELECT
{% for a in layout.numbers %}
  min({{ a.low if children else a.slot }}) AS {{ a.low }}, max({{ a.high if children else a.slot }}) AS {{ a.high }},
{% endfor %}
{% for mask in layout.all_masks %}
  bit_or({{ mask.name }}) AS {{ mask.name }},
{% endfor %}
{% for limit in search.limits %}
  min({{ limit.value }}) AS {{ limit.value }},
{% endfor %}
  max(split) AS first_split, {{ ([node ~ " AS node"] + search.strata)|join(", ") }}
FROM {{ t[children] if children else t.points ~ " WHERE is_candidate" }}
GROUP BY {{ ([node] + search.strata)|join(", ") }}
