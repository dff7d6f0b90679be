{# Each attribute's scale, and how many of the rows that would be audited lie beyond a fixed range. #}
SELECT attribute, type, low, high, missing,
  CASE position
    WHEN 0 THEN 0
{% for a in model.attributes if a.attribute.range %}
    WHEN {{ a.number }} THEN (
      SELECT count(*) FROM {{ audited }}
      WHERE {{ stored_number(a) }}
        NOT BETWEEN {{ kind_of(a).lowest(a) }} AND {{ kind_of(a).highest(a) }}
    )
{% endfor %}
    ELSE 0
  END AS outside
FROM {{ t.attributes }}
