{# Each attribute's range, mean and count of missing values in the audited rows. `span` divides its differences. #}
WITH observed AS (
{% call(a) union_over(model.attributes) %}
  SELECT {{ a.number }} AS position, {{ a.name|sql }} AS attribute,
    {{ a.type|sql }} AS type, {{ a.weight|sql }} AS weight,
    CAST(min({{ a.slot }}) AS {{ d.double }}) AS lowest,
    CAST(max({{ a.slot }}) AS {{ d.double }}) AS highest,
    count(CASE WHEN {{ kind_of(a).is_missing(a) }} THEN 1 END) AS missing,
    count(*) AS individuals,
    {{ kind_of(a).lowest(a) }} AS low,
    {{ kind_of(a).highest(a) }} AS high,
    -- Scaled down first, so that a sum of huge numbers cannot overflow.
    avg({{ a.slot }} / 1e10) * 1e10 AS centre
  FROM {{ t.coded }} WHERE reason IS NULL
{% endcall %}
)

SELECT *, CASE WHEN high > low THEN high - low ELSE 1e0 END AS span FROM observed
