{# The condition under which a row of `listing` is flagged, for pages that try another delta. #}
{% from "method/formulas/score.sql" import is_flagged %}
{{ is_flagged("listing.score", spec.delta|sql) }}
