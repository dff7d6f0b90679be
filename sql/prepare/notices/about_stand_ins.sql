{# Values among numbers that were read as missing, and texts in `read_as` that never occur. #}
WITH replaced AS (
{% call(s) union_over(model.stand_ins.values()) %}
  SELECT {{ s.column.name|sql }} AS name, {{ s.listed }} AS written, count(*) AS people
  FROM {{ t.source }}
  WHERE {{ s.listed }} IS NOT NULL AND {{ model.stored_name(s.column.name)|name }} IS NULL
  GROUP BY {{ s.listed }}
{% endcall %}
)

SELECT {{ notice("read_as_missing", column="name", counted=listed(with_count("written", "people"))) }}
FROM {{ by_frequency("replaced", "PARTITION BY name") }}
GROUP BY name
{% for name, s in model.stand_ins.items() if s.read_as %}
{% set cells %}
SELECT {{ key("written") }} AS cell_key,
  {{ number_in("written", s.column.reading) if s.column.reading else d.try_cast("written", "double") }} AS number
FROM (SELECT DISTINCT {{ s.listed }} AS written FROM {{ t.source }}) AS spellings
{% endset %}

UNION ALL SELECT {{ notice("absent_text", "absent", "found", column=name|sql) }}
FROM {{ absent_labels(s.matches_of_read_as, cells, "cell_key = own_key OR number = CAST(code AS %s)" % d.double) }}
CROSS JOIN {{ commonest(text_of(model.stored_name(name), s.column.kind, s), 1, t.source) }}
{% endfor %}
