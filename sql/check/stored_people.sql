{# The audit's individuals, from the codes that it stored. #}
SELECT codes.id{{ ", codes.person" if model.person }}
{% for a in model.weighted + model.within %}
{% if a in recoded %}
  , coalesce(level_{{ a.number }}.code, codes.{{ a.slot }}) AS {{ a.slot }}
{% elif a in unranked %}
  -- These queries have a level that is not in the order, coded as missing. A rank makes stored missing values differ.
  , coalesce(codes.{{ a.slot }}, 1e0) AS {{ a.slot }}
{% else %}
  , codes.{{ a.slot }}
{% endif %}
{% endfor %}
FROM {{ r.codes }} AS codes
{% for a in recoded %}
LEFT JOIN (
  SELECT DISTINCT holder, code FROM {{ t.matched_levels }} WHERE field = {{ a.number }} AND holder IS NOT NULL
) AS level_{{ a.number }} ON level_{{ a.number }}.holder = codes.id
{% endfor %}
