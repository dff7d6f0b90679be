{# How many of the ids in two audits hold other values in the second: in any of `columns`, and in each. #}
{% macro cell(audit, its_model, column) -%}
{% set stored = audit ~ "." ~ its_model.stored_name(column.name)|name %}
lower(trim(coalesce({{ d.as_text(stored, column.kind) }}, '')))
{%- endmacro %}
WITH paired AS (
  SELECT
{% for before, after in columns %}
    {{ cell("first_audit", model, before) }} <> {{ cell("second_audit", other_model, after) }}
      AS differs_{{ loop.index0 }}{{ "," if not loop.last }}
{% endfor %}
  FROM {{ r.individuals }} AS first_audit
  JOIN {{ other.individuals }} AS second_audit ON {% include "queries/same_id.sql" %}

)

{% set in_any %}{% call(number) any_over(range(columns|length)) %}differs_{{ number }}{% endcall %}{% endset %}
SELECT {{ tally(in_any) }} AS in_any
{% for number in range(columns|length) %}
  , {{ tally("differs_" ~ number) }} AS differs_{{ number }}
{% endfor %}
FROM paired
