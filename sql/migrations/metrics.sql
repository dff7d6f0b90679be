{# Format 1 did not count the flags that depend on a tie-break. It had no scorecard, and no figure for chance. #}
SELECT tie_dependent_flagged, {{ d.null("integer") }} AS supported, {{ d.null("double") }} AS chance_consistency
FROM ({% include "method/metrics.sql" %}) AS metrics
