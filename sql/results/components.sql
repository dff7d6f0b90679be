{# Each attribute's weighted share of the distance of each pair. As a table, it would dwarf the source. #}
SELECT pairs.id, pairs.neighbour_id, attributes.attribute,
{% for side, name in (("own.", "value"), ("other.", "neighbour_value")) %}
  CASE attributes.position
{% for a in model.attributes %}
    WHEN {{ a.number }} THEN {{ stored_text(a, side) }}
{% endfor %}
  END AS {{ name }},
{% endfor %}
  attributes.weight * CASE attributes.position
{% for a in model.attributes %}
    WHEN {{ a.number }} THEN {{ kind_of(a).component(a, "attributes.span") }}
{% endfor %}
  END AS distance
FROM {{ pairs|default(r.neighbours) }} AS pairs
JOIN {{ r.codes }} AS q ON q.id = pairs.id
JOIN {{ r.codes }} AS c ON c.id = pairs.neighbour_id
JOIN {{ r.individuals }} AS own ON own.id = pairs.id
JOIN {{ r.individuals }} AS other ON other.id = pairs.neighbour_id
CROSS JOIN {{ r.attributes }} AS attributes
