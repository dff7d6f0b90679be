{# Format 1 kept only the typed values. `Record.kept_its_reading` looks for this row. #}
SELECT (SELECT min(id) FROM {{ r.individuals }} WHERE FALSE) AS id, {{ d.to_text("'not kept'") }} AS part,
  {{ d.null("text") }} AS column_name, {{ d.null("text") }} AS written
