{# List the weighted rows once for the whole table, and once under their value of each `by` column. #}
{{ in_cells(t.weights, model.by) }}
