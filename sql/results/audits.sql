{# This audit's row of `icx_audits`. #}
SELECT {{ d.to_text(spec.name|sql) }} AS name, {{ format_version }} AS format_version, {{ d.now }} AS created_at,
  {{ d.to_text(source_label|sql) }} AS source, spec, {{ d.to_text(declared_json|sql) }} AS declared_spec,
  {{ d.to_text(columns_json|sql) }} AS source_columns, fingerprint,
  source_rows, audited_rows, excluded_rows,
  {{ d.to_text(version|sql) }} AS icx_sql_version,
  concat({{ d.name|sql }}, ' ', {{ d.engine_version }}) AS engine_version,
  {{ d.to_text(sql_that_ran|sql) }} AS sql
FROM {{ t.record }}
