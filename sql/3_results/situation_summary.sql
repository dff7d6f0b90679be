{# How many tests are significant, beside the mirror image for privileged people: chance alone produces some of each. #}
{% from "macros/metrics.sql" import tally with context %}
SELECT attribute,
{% for prefix, side in (("", "NOT privileged"), ("mirror_", "privileged")) %}
  {{ tally(side ~ " AND difference IS NOT NULL") }} AS {{ prefix }}tested,
  {{ tally(side ~ " AND significant") }} AS {{ prefix }}cases{{ "," if loop.first }}
{% endfor %}
FROM {{ t.comparisons }} GROUP BY attribute
