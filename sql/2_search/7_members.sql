{# Each individual beside their profile. #}
SELECT r.id, r.outcome, r.is_query, r.is_candidate, p.profile, p.first_id
FROM ({% include "2_search/0_rows.sql" %}) AS r
JOIN {{ t.profiles }} AS p ON
{% for field in model.within + search.attributes %}
{% set left, right = "r." ~ field.slot, "p." ~ field.slot %}
  {{ "AND " if not loop.first }}{{ "coalesce(%s, 1e308) = coalesce(%s, 1e308)" % (left, right) if field in layout.nullable else left ~ " = " ~ right }}
{% endfor %}
