{# Too few rows, bad ids and weights, infinities, forbidden missing values, and outcomes that are all positive. #}
WITH counts AS (
  SELECT count(*) AS total, count(id) AS with_id, count(*) - count(reason) AS audited,
    min(CASE WHEN reason IS NULL THEN outcome END) AS lowest_outcome,
    max(CASE WHEN reason IS NULL THEN outcome END) AS highest_outcome, max(infinite_field) AS infinite_field
  FROM {{ t.coded }}
)

SELECT {{ notice({"no_rows": "total = 0", "too_few_rows_meet" if spec.where else "too_few_rows": "TRUE"},
  "audited", "total", k=spec.k, needed=spec.k + 1) }}
FROM counts WHERE audited <= {{ spec.k }}
{% if where.tested %}
  -- If a condition leaves no rows, it says so itself.
  AND (total > 0 OR (SELECT count(*) FROM {{ t.filter_counts }}) = 0)
{% endif %}
{% if model.id %}

UNION ALL SELECT {{ notice("empty_ids", "total", column=model.id.name|sql, empty="total - with_id") }}
FROM counts WHERE with_id < total

UNION ALL SELECT {{ notice("duplicate_ids", column=model.id.name|sql, example=d.to_text("min(id)"),
  repeats="count(*)") }}
FROM (SELECT id FROM {{ t.coded }} WHERE id IS NOT NULL GROUP BY id HAVING count(*) > 1) AS repeated
HAVING count(*) > 0
{% endif %}
{% if model.person %}

UNION ALL SELECT {{ notice("empty_persons", column=model.person.name|sql, rows="count(*)") }}
FROM {{ t.coded }} WHERE reason IS NULL AND person IS NULL
HAVING count(*) > 0
{% endif %}
{% if model.sample_weight %}
{% set name = model.sample_weight.name|sql %}

UNION ALL SELECT {{ notice("bad_weights", "fault", column=name, rows="count(*)", first="min(id)") }}
FROM (
  -- Larger weights would overflow when they are squared.
  SELECT id, CASE WHEN sample_weight IS NULL THEN 'missing' WHEN sample_weight < 0 THEN 'negative'
    WHEN sample_weight > 1e50 THEN 'infinite, or beyond 1e50,' END AS fault
  FROM {{ t.coded }} WHERE reason IS NULL
) AS weights
WHERE fault IS NOT NULL
GROUP BY fault

UNION ALL SELECT {{ notice("zero_weights", column=name, rows="count(*)", first="min(id)") }}
FROM {{ t.coded }} WHERE reason IS NULL
HAVING count(*) > 0 AND count(CASE WHEN sample_weight = 0 THEN 1 END) = count(*)
{% endif %}

UNION ALL SELECT {{ notice("infinity", column="name") }}
FROM (SELECT {{ name_of("infinite_field", model.fields|selectattr("may_be_infinite")) }} AS name FROM counts) AS named
WHERE name IS NOT NULL
{% if spec.missing == "error" %}

UNION ALL SELECT {{ notice("forbidden_missing", "reason", rows="count(*)", first="min(id)") }}
FROM {{ t.coded }} WHERE reason LIKE 'missing %' GROUP BY reason
{% endif %}
{% if not spec.outcome.is_amount %}

UNION ALL SELECT {{ notice("all_positive") }}
FROM counts WHERE lowest_outcome = 1
{% endif %}
{% if spec.outcome.is_number and not spec.outcome.is_amount %}

UNION ALL SELECT {{ notice("none_meets_cut_off") }}
FROM counts WHERE highest_outcome = 0
{% endif %}
