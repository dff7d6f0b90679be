{# A text file's cells, all as text: the spec decides their types, not a guess from the first rows. #}
SELECT * FROM read_csv({{ d.file(path) }}, auto_detect = false, header = false, skip = {{ skip }},
  delim = {{ delimiter|sql }}, quote = '"', escape = '"',
  columns = { {% for name in names %}{{ name|sql }}: 'VARCHAR'{{ ", " if not loop.last }}{% endfor %} })
