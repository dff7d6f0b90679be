{# Each attribute's weighted share of the distance of each of `pairs`. A view: stored, it would dwarf the source. #}
{% from "macros/distance.sql" import nominal_component, scaled_component with context %}
{% macro written(row) -%}
CASE attributes.position
{% for a in model.attributes %}
    WHEN {{ a.number }} THEN {{ d.as_text(row ~ "." ~ a.stored|name, a.kind) }}
{% endfor %}
  END
{%- endmacro %}
SELECT pairs.id, pairs.neighbour_id, attributes.attribute,
  {{ written("own") }} AS value,
  {{ written("other") }} AS neighbour_value,
  attributes.weight * CASE attributes.position
{% for a in model.attributes %}
    WHEN {{ a.number }} THEN {{ scaled_component("q." ~ a.slot, "c." ~ a.slot, "attributes.span") if a.scaled else nominal_component("q." ~ a.slot, "c." ~ a.slot) }}
{% endfor %}
  END AS distance
FROM {{ pairs or r.neighbours }} AS pairs
JOIN {{ r.codes }} AS q ON q.id = pairs.id
JOIN {{ r.codes }} AS c ON c.id = pairs.neighbour_id
JOIN {{ r.individuals }} AS own ON own.id = pairs.id
JOIN {{ r.individuals }} AS other ON other.id = pairs.neighbour_id
CROSS JOIN {{ r.attributes }} AS attributes
