{# Each compared person beside their matches: difference = their y - matched_outcome - correction. #}
SELECT
  CASE matches.field
{% for column in model.protected %}
    WHEN {{ column.number }} THEN {{ column.name|sql }}
{% endfor %}
  END AS attribute,
  id, value,
  matched_y * {{ scorecard.unit|sql }} AS matched_outcome,
  (y - matched_y - difference) * {{ scorecard.unit|sql }} AS correction,
  difference * {{ scorecard.unit|sql }} AS difference
FROM {{ t.matches }} AS matches
JOIN {{ t.group_names }} AS own ON own.field = matches.field AND own.code = matches.code
WHERE difference IS NOT NULL
