{# What each attribute holds over the audited rows. `span` is the divisor of its differences. #}
WITH observed AS (
{% for a in model.attributes %}
  {{ "UNION ALL " if not loop.first }}SELECT {{ a.number }} AS position, {{ a.name|sql }} AS attribute, {{ a.type|sql }} AS type, {{ a.weight|sql }} AS weight,
    CAST(min({{ a.slot }}) AS {{ d.double }}) AS lowest, CAST(max({{ a.slot }}) AS {{ d.double }}) AS highest,
    count(*) - count({{ a.slot if a.scaled else "nullif(" ~ a.slot ~ ", 0)" }}) AS missing, count(*) AS individuals,
{% if a.fixed_range %}
    {{ a.fixed_range[0]|sql }} AS low, {{ a.fixed_range[1]|sql }} AS high,
{% else %}
    {{ "min(%s) AS low, max(%s) AS high" % (a.slot, a.slot) if a.scaled else "CAST(NULL AS %s) AS low, CAST(NULL AS %s) AS high" % (d.double, d.double) }},
{% endif %}
    avg({{ a.slot }} / 1e10) * 1e10 AS centre
  FROM {{ t.coded }} WHERE reason IS NULL
{% endfor %}
)
SELECT *, CASE WHEN high > low THEN high - low ELSE 1e0 END AS span FROM observed
