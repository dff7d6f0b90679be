{# A plan in each place: how many it raises, what it costs, and how much of the gaps it closes. #}
SELECT place, count(*) AS people, sum(cost) AS cost, sum(closes) AS closes,
  max({{ "raise"|name }} / CASE WHEN own_amount > 0 THEN own_amount END) AS largest
FROM ({{ plan }}) AS plan
GROUP BY place
ORDER BY 3 DESC, 1
