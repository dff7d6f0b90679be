{# A run replaces only what an earlier run of the same name created, which its comment shows. #}
{# Engines and Python lower some letters differently, such as İ and Σ. #}
{% set names = (relation_names + relation_names|map("lower")|list)|unique(case_sensitive=true) %}
SELECT {{ notice("name_taken", "name") }}
FROM (SELECT name, comment FROM {{ d.catalogue }}) AS existing
WHERE (lower(name) IN (SELECT lower(relation) FROM {{ names|batch(1)|values }} AS ours (relation))
    AND substr(coalesce(comment, ''), 1, {{ mark|length }}) <> {{ mark|sql }})
  OR (lower(name) = 'icx_audits' AND substr(coalesce(comment, ''), 1, 8) <> 'icx-sql:')
