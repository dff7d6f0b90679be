{# The audited rows that are in the reference group of every protected column. #}
SELECT *{{ ", CAST(NULL AS BIGINT) AS person" if not model.person }}
FROM {{ r.codes }}
WHERE TRUE
{% for column in model.protected %}
  AND group_{{ column.number }} IN (
    SELECT value FROM {{ r.groups }} WHERE attribute = {{ column.name|sql }} AND privileged AND NOT is_intersection
  )
{% endfor %}
