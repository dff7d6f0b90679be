{#
  The levels that the audit saw, each with its code. One person's text shows what a code stands for. But everyone who is
  alone in their level has the code -1, so each of those people is listed.
#}
WITH found AS (
  SELECT 0 AS field, 0 AS code, CAST(0 AS BIGINT) AS people, id, {{ d.null("text") }} AS written
  FROM {{ r.codes }} WHERE FALSE
{% for a in model.weighted + model.within if a.type != "numeric" %}

  UNION ALL SELECT {{ a.number }}, CAST(holders.code AS INTEGER), holders.people, holders.id,
    {{ stored_text(a, "individuals.") }}
  FROM {{ r.individuals }} AS individuals
  JOIN (
    SELECT {{ a.slot }} AS code, count(*) AS people, min(id) AS id FROM {{ r.codes }}
    WHERE {{ a.slot }} > 0 GROUP BY {{ a.slot }}
    UNION ALL SELECT {{ a.slot }}, 1, id FROM {{ r.codes }} WHERE {{ a.slot }} = -1
  ) AS holders ON holders.id = individuals.id
{% endfor %}
)

SELECT field, code, people, id, {{ d.by_code_point(folded("written")) }} AS folded FROM found
