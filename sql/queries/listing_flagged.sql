{# The condition under which a row of `listing` is flagged, for pages that try another delta. #}
{{ is_flagged("listing.score", spec.delta|sql) }}
