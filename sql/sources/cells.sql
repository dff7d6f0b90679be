{# A text file's cells, all as text: the spec decides their types, not a guess from the first rows. #}
{# With `headers`, each of `names` is found by its header, and without them by its position. #}
{# `above` counts the records above the header. A tidy copy has no header. #}
{% if headers is defined %}
SELECT
{% for name in names %}
{% set cell = headers[loop.index0]|name %}
  {{ "nullif(ltrim(%s, ' '), '')" % cell if skip_spaces else cell }} AS {{ name|name }}{{ "," if not loop.last }}
{% endfor %}
{% else %}
SELECT *
{% endif %}
FROM read_csv({{ d.file(path) }}, compression = '{{ "gzip" if is_gzip else "none" }}', hive_partitioning = false,
  delim = {{ delimiter|sql }}, quote = '"', escape = '"', comment = '',
{% if names is defined and headers is not defined %}
  {{ "skip = %d" % (above + 1) if above is defined else "new_line = '\\r\\n'" }}, auto_detect = false, header = false,
  columns = { {% for name in names %}{{ name|sql }}: 'VARCHAR'{{ ", " if not loop.last }}{% endfor %} })
{% else %}
  skip = {{ above }}, header = true, all_varchar = true)
{% endif %}
