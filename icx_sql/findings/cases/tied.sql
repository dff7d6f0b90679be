{#
  Everyone at exactly `radius` from the individual `own`, whom the search counted but did not list.
  With `field`, on one side of that protected column's situation test.
#}
{% set attributes = model.unprotected if field else model.weighted %}
SELECT c.id, scores.outcome
FROM ({{ side_by_side("span", attributes|selectattr("scaled"), r.attributes) }}) AS spans
{# SQLite keeps the order of cross joins, so only those at the radius are looked up. #}
CROSS JOIN {{ r.codes }} AS q
CROSS JOIN {{ r.codes }} AS c
CROSS JOIN {{ r.scores }} AS scores
WHERE q.id = {{ own }} AND c.id <> q.id AND scores.id = c.id
  {{ and_same_stratum(model.within|map(attribute="slot"), "c", "q") }}
  AND {{ distance(attributes) }} = {{ rounded(radius|sql) }}{{ and_another_person(model.person) }}
{% if field and privileged %}
  AND c.group_{{ field.number }} IN (
    SELECT value FROM {{ r.groups }} WHERE attribute = {{ field.name|sql }} AND privileged AND NOT is_intersection
  )
{% elif field %}
  AND c.{{ field.slot }} = q.{{ field.slot }}
{% endif %}
