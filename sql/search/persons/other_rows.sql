{# For each profile and each person in it: the count, total and lowest ids of everyone else's rows. #}
{% set firsts = {"first_positive": 1, "first_negative": 0} %}
WITH candidates AS (
  {{ candidate_rows(t.members, layout) }}
),

own AS (
  SELECT profile, person, count(*) AS people, sum(outcome) AS total
{% for first, outcome in firsts.items() %}
    , min(CASE WHEN outcome = {{ outcome }} THEN id END) AS {{ first }}
{% endfor %}
  FROM candidates
  GROUP BY profile, person
),

with_lowest AS (
  SELECT *{% for first in firsts %}, min({{ first }}) OVER (PARTITION BY profile) AS lowest_{{ first }}{% endfor %}

  FROM own
)

SELECT profile, person,
  CAST((sum(people) OVER everyone) - people AS BIGINT) AS people,
  CAST((sum(total) OVER everyone) - total AS {{ total_type(model.scale) }}) AS total
  -- For the person who has the profile's lowest id, take the lowest among the other people.
{% for first in firsts %}
  , CASE WHEN {{ first }} = lowest_{{ first }}
      THEN min(nullif({{ first }}, lowest_{{ first }})) OVER everyone
      ELSE lowest_{{ first }}
    END AS {{ first }}
{% endfor %}
FROM with_lowest
WINDOW everyone AS (PARTITION BY profile)
{{ d.stored_order("profile") if layout.in_ranges }}
