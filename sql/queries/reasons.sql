{#
  One round of the argument between a person and their listed neighbours with the other outcome.
  Only the person's values are attacked, so a value that a neighbour does not share keeps strength 1.
#}
WITH attackers AS (
  SELECT neighbour, sum(CASE WHEN differs THEN 1e0 ELSE strength END) AS strength
  FROM opponents JOIN strengths ON strengths.attribute = opponents.attribute
  GROUP BY neighbour
)
SELECT attribute, 1e0 / (1 + sum(CASE WHEN differs THEN attackers.strength ELSE 0e0 END) / {{ k }}) AS strength
FROM opponents JOIN attackers ON attackers.neighbour = opponents.neighbour
GROUP BY attribute
