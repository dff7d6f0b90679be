{#
  A condition that cuts a large table down to the rows that a batch will join, so that the batch's memory and time do
  not grow with the table. It changes no result, and is left out where it would save no time.
#}
{% macro among(column, wanted, table, is_worthwhile) -%}
{% if is_worthwhile %}{{ column }} IN (SELECT {{ wanted }} FROM {{ table }}){% else %}TRUE{% endif %}
{%- endmacro %}
