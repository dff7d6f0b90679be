{# Values that count as different, though only the form of their letters, spaces or punctuation tells them apart. #}
{% set written = d.by_code_point("written") %}
WITH plainly AS (
  SELECT field, folded, {{ written }} AS written, {{ plain_form("folded") }} AS plain
  FROM {{ t.levels }}
),

alike AS (
  SELECT field, concat({{ quoted("min(written)") }}, ' and ', {{ quoted("max(written)") }}) AS example
  FROM plainly
  GROUP BY field, plain
  HAVING min(folded) <> max(folded)
)

SELECT named.field, {{ notice("look_alikes", column="name", example="min(example)") }}
FROM alike
JOIN {{ t.named }} AS named ON named.field = alike.field
GROUP BY named.field, name
