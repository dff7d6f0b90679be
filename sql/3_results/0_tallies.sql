{# Individuals who are alike in their groups, outcome, truth and score, counted together. #}
{% set groups = model.protected|map(attribute="slot")|list %}
SELECT {{ (groups + ["scores.outcome", "consistency"])|join(", ") }}, {{ "truth" if model.truth else "CAST(NULL AS INTEGER) AS truth" }}, count(*) AS people
FROM {{ t.coded }} AS coded JOIN {{ t.scores }} AS scores ON scores.id = coded.id
GROUP BY {{ (groups + ["scores.outcome", "consistency"] + (["truth"] if model.truth else []))|join(", ") }}
