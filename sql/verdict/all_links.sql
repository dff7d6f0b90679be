{# The links of every protected column's search, together. #}
{% for match in matchings %}
SELECT {{ match.column.number }} AS field, profile, candidate, weight FROM {{ t[match.search.prefix ~ "links"] }}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
