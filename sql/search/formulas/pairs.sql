{# What the steps share that pair a query's point q with a candidate's point c, or with a box. #}

{# The columns that a query carries down the tree. #}
{% macro query_columns(layout) -%}
q.{{ (["profile"] + layout.point_columns)|join(", q.") }}
{%- endmacro %}

{% macro pair_columns(search, layout) -%}
q.profile, c.profile AS candidate, q.reach,
  {{ estimate(layout) }} AS estimate
{%- if search.has_persons %}, {{ has_other_person() }} AS has_other_person{% endif %}
{%- endmacro %}

{# c is within the query's limits, and holds more than the rows of the query's own person. #}
{% macro may_be_neighbour(search) -%}
TRUE{{ and_within_limits(search.limits, "c") }}
{%- if search.has_persons %} AND coalesce(c.candidate_person <> q.query_person, TRUE){% endif %}
{%- endmacro %}
