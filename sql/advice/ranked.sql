{# Each attribute's values, and the numbers in outcomes and protected columns, with how many people are `below` each. #}
WITH found AS (
  SELECT field, value, people FROM {{ t.combinations }}
  -- A code that is too rare to be in the sample is still at one end of the scale.
  UNION ALL SELECT position, lowest, 0 FROM {{ t.attributes }} WHERE weight > 0
  UNION ALL SELECT position, highest, 0 FROM {{ t.attributes }} WHERE weight > 0
{% for field in number_outcomes %}
{% for end in ("min", "max") %}
  UNION ALL SELECT {{ field.number }}, {{ end }}({{ stored_number(field) }}), 0
  FROM {{ t.source }}
{% endfor %}
{% endfor %}
{% if model.protected %}
  UNION ALL
  SELECT field, {{ d.try_cast("written", "double") }}, people
  FROM {{ t.levels }}
  WHERE field IN ({{ model.protected|join(", ", attribute="number") }})
    AND under IS NULL AND {{ d.matches("written", "-?[0-9]{1,15}([.][0-9]{1,20})?") }}
{% endif %}
),

counted AS (
  SELECT field, value, CAST(sum(people) AS BIGINT) AS people FROM found WHERE value IS NOT NULL GROUP BY field, value
)

SELECT field, value, people,
  CAST(sum(people) OVER (PARTITION BY field ORDER BY value ROWS UNBOUNDED PRECEDING) AS BIGINT) - people AS below,
  CAST(sum(people) OVER (PARTITION BY field) AS BIGINT) AS present,
  -- What surveys and registers write among numbers for "not applicable", "refused" and the like.
  {{ d.matches(d.as_text("value", "double"), "-?(99|9{2,}[6-9]|9{2,}[.]9+|7{3,}|8{3,}|1111|6666)|-[1789]") }}
    AS may_be_code
FROM counted
