{# The verdict and the settings, with the headline figures before and after. #}
SELECT *
{% for figure in ("accuracy", "shuffle_change") %}
{% for moment, model in (("before", "original"), ("after", "ensemble")) %}
  , (SELECT min({{ figure }}) FROM {{ r.comparison }} WHERE model = {{ model|sql }}) AS {{ figure }}_{{ moment }}
{% endfor %}
{% endfor %}
FROM {{ t.summary }}
