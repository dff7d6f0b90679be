{# The same for an amount. #}
{% include "results/scores.sql" %}
