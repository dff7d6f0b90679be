{# A run replaces only what an earlier run of the same name created, which its comment shows. #}
SELECT concat('The database already has a table or view named ', name,
  ' that is not part of this audit. Rename it, or give the audit another name.') AS message
FROM (SELECT name, comment FROM {{ d.catalogue }}) AS existing
WHERE (lower(name) IN (
      SELECT lower(relation) FROM (VALUES
{# Engines and Python lower some letters differently, such as İ and Σ. #}
{% for relation in (relation_names + relation_names|map("lower")|list)|unique(case_sensitive=true) %}
        ({{ relation|sql }}){{ "," if not loop.last }}
{% endfor %}
      ) AS ours (relation)
    )
    AND substr(coalesce(comment, ''), 1, {{ mark|length }}) <> {{ mark|sql }})
  OR (lower(name) = 'icx_audits' AND substr(coalesce(comment, ''), 1, 8) <> 'icx-sql:')
