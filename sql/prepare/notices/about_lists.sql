{# Values in `negative`, `groups` or `unknown` that never occur, and values that no list or band takes. #}
{% set untaken %}
{{ t.titled_levels }} WHERE (coding = 'verdict' AND code = -1)
{% for field in model.banded %}
    OR (field = {{ field.number }} AND group_name IS NULL)
{% endfor %}
{% endset %}
WITH named AS (
  SELECT named.field, named.under, label, min(position) AS position, count(levels.field) > 0 AS occurs
  FROM {{ (model.expected_values or [(0, "", "", "")])|values(numbered=true) }}
    AS named (position, field, under, label, listed_key)
  LEFT JOIN {{ t.titled_levels }} AS levels ON levels.field = named.field AND levels.listed_key = named.listed_key
  GROUP BY named.field, named.under, label
),

absent AS (
  SELECT field, under, {{ listed("label") }} AS labels
  FROM (
    SELECT *, row_number() OVER (PARTITION BY field, under ORDER BY position) AS place FROM named WHERE NOT occurs
  ) AS ranked
  GROUP BY field, under
),

untaken AS (
  SELECT field, name, coding, {{ listed(with_count("written", "people")) }} AS counted
  FROM {{ by_frequency(untaken, "PARTITION BY field") }}
  GROUP BY field, name, coding
)

SELECT {{ notice(
  {"absent_member": "under = 'groups'", "absent_unknown": "under = 'unknown'", "no_negative_value": "loses_all",
    "absent_negative": "TRUE"}, "labels", "found", column="name") }}
FROM (
  -- If no negative value occurs, every row that is not positive would be left out.
  SELECT name, under, absent.labels, found, absent.field IN (SELECT field FROM untaken)
    AND absent.field NOT IN (SELECT field FROM named WHERE occurs) AS loses_all
  FROM absent JOIN {{ t.values_found }} AS found ON found.field = absent.field
) AS lists

UNION ALL SELECT {{ notice({"neither_outcome": "coding = 'verdict'", "words_in_bands": "TRUE"}, "counted",
  column="name") }}
FROM untaken
