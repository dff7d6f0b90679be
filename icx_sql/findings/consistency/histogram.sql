{# Scores in tenths, for a chart. A score of exactly 1 has a bar to itself. #}
SELECT
  CASE
{% for tenth in range(10) %}
    WHEN consistency < {{ ((tenth + 1) / 10)|sql }} THEN {{ tenth }}
{% endfor %}
    ELSE 10
  END AS tenth,
  {{ tally("1 = 1", "counted.individuals") }} AS individuals,
  {{ tally(is_flagged("consistency", spec.delta|sql), "counted.individuals") }} AS flagged
FROM {{ r.distribution }} AS counted
WHERE consistency IS NOT NULL
GROUP BY 1
