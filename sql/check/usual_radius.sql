{# The radius that 99% of the audit's do not exceed, where `scored` people have one. #}
SELECT min(radius) AS radius
FROM (
  SELECT radius FROM {{ r.scores }} WHERE radius IS NOT NULL ORDER BY radius DESC LIMIT {{ scored // 100 + 1 }}
) AS widest
