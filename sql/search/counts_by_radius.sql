{# For the sweep over k: what `counts` would hold if each shell in turn were the radius. Equal rows are merged. #}
WITH each_shell AS (
  SELECT m.outcome, s.is_last,
    {{ counts_without_self(search) }}
  FROM {{ t.query_rows }} AS m
  JOIN {{ t.shells }} AS s ON s.{{ search.shells_of }} = m.{{ search.shells_of }}
)

SELECT *, count(*) AS people
FROM each_shell
GROUP BY outcome, is_last, closer, closer_total, tied, tied_total
