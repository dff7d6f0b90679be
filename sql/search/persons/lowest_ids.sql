{# The rows of each profile whose ids are low enough to be listed as neighbours, whichever person is left out. #}
WITH candidates AS (
  {{ candidate_rows(t.members, layout) }}
),

enough AS (
  {{ first_for_anyone("candidates", "id", spec.k) }}
)

SELECT profile, id, person, outcome FROM enough
{{ d.stored_order("profile") if layout.in_ranges }}
