{#
  A condition that cuts a large table down to the rows that a batch will join, so that the batch's memory and time
  do not grow with the table. It changes no result, and is left out where it would not pay.
#}
{% macro among(column, wanted, table, pays) -%}
{% if pays %}{{ column }} IN (SELECT {{ wanted }} FROM {{ table }}){% else %}TRUE{% endif %}
{%- endmacro %}
