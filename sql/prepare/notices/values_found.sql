{# The commonest values of the outcome, the truth and each protected column, and whether the spec names any of them. #}
SELECT field, name, role, labels, {{ listed(quoted("written")) }} AS found, count(named_place) > 0 AS has_named
FROM {{ by_frequency(t.titled_levels ~ " WHERE role IN ('outcome', 'truth', 'protected')", "PARTITION BY field") }}
GROUP BY field, name, role, labels
