{# What differs between each flagged person and the nearest individual with the other outcome. #}
{% set pairs = r.opposite %}
SELECT * FROM (
{% include "results/components.sql" %}
) AS components
WHERE distance > 0
