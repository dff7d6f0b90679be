{# Each person with the number of their profile and of their pool. #}
SELECT people.id, people.outcome, people.is_query, people.is_candidate, profiles.profile,
{% if search.has_persons %}
  people.person,
{% endif %}
  {{ "pools.profile" if layout.has_pools else d.null("integer") }} AS pool
FROM {{ t.people }} AS people
JOIN {{ t.profiles }} AS profiles ON {{ "NOT profiles.is_pool" if layout.has_pools else "TRUE" }}
{% for column in search.columns|reject("in", layout.nullable|map(attribute="slot")|list) %}
  AND people.{{ column }} = profiles.{{ column }}
{% endfor %}
{# No number is as large as 1e308, so that can stand for a missing one. #}
{% for a in layout.nullable %}
  AND coalesce(people.{{ a.slot }}, 1e308) = coalesce(profiles.{{ a.slot }}, 1e308)
{% endfor %}
{% if layout.has_pools %}
LEFT JOIN (SELECT pool, profile FROM {{ t.profiles }} WHERE is_pool) AS pools ON pools.pool = profiles.pool
{% endif %}
{{ d.stored_order("profiles.profile") if layout.in_ranges }}
