{# The condition under which a row of `scores` is flagged, for pages that try another delta. #}
{% from "macros/metrics.sql" import is_flagged with context %}
{{ is_flagged("scores.consistency", spec.delta|sql) }}
