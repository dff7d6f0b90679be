{# Every group of one protected column, from a table of groups: no intersections, and not parity's `(all)`. #}
SELECT *, {{ is_small("individuals") }} AS small_group
FROM {{ r[relation] }}
WHERE {{ {"groups": "NOT is_intersection", "parity": "value <> '(all)'", "amounts": "TRUE"}[relation] }}
ORDER BY attribute, individuals DESC, value
