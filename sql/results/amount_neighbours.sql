{# The same for an amount. #}
{% include "results/neighbours.sql" %}
