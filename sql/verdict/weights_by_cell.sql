{# List the weighted rows once for the whole table, and once under their value of each `by` column. #}
{% from "verdict/formulas/cells.sql" import in_cells %}
{{ in_cells(t.weights, model.by) }}
