{# Two examples of each way in which a column writes numbers or dates: enough to tell how it is read, in any size. #}
SELECT min(written) AS lowest, max(written) AS highest
FROM (SELECT {{ d.as_text(d.cell(column), "text") }} AS written FROM {{ relation }}) AS cells
WHERE length(written) <= 100 AND {{ d.matches("written", ".*[0-9].*") }}
{% if keys %}
  AND NOT {{ is_among(key("written"), keys) }}
{% endif %}
GROUP BY {{ d.replace("written", "[0-9]", "9") }}
ORDER BY count(*) DESC, 1
LIMIT 500
