{# The 99th percentile of the audit's radii. `scored` is how many people have a radius. #}
SELECT min(radius) AS radius
FROM (
  SELECT radius FROM {{ r.scores }} WHERE radius IS NOT NULL ORDER BY radius DESC LIMIT {{ scored // 100 + 1 }}
) AS widest
