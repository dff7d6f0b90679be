{#
  Situation testing. Everyone with a negative outcome has been scored against each side of each
  protected column; for them, consistency is the neighbours' rate of negative outcomes.
#}
{% from "macros/intervals.sql" import difference_high, difference_low, wilson with context %}
WITH paired AS (
  SELECT {{ d.to_text("''") }} AS attribute, id, FALSE AS privileged, consistency AS own_rate, neighbour_count AS own_neighbours,
    consistency AS other_rate, neighbour_count AS other_neighbours
  FROM {{ t.scores }} WHERE FALSE
{% for field in model.tested %}
{% for side, other in (("unprivileged", "privileged"), ("privileged", "unprivileged")) %}
  UNION ALL SELECT {{ field.name|sql }}, own.id, {{ "TRUE" if side == "privileged" else "FALSE" }}, own.consistency, own.neighbour_count, other.consistency, other.neighbour_count
  FROM {{ t["%s_%d_scores" % (side, field.number)] }} AS own
  JOIN {{ t["%s_%d_scores" % (other, field.number)] }} AS other ON other.id = own.id
  JOIN {{ t["%s_%d_members" % (side, field.number)] }} AS m ON m.id = own.id AND m.is_candidate = 1
{% endfor %}
{% endfor %}
),
rated AS (
  SELECT attribute, id, privileged, own_neighbours, other_neighbours,
    {{ wilson("ours", "own_rate", "own_neighbours") }},
    {{ wilson("theirs", "other_rate", "other_neighbours") }}
  FROM paired
),
bounded AS (
  SELECT *, ours - theirs AS difference, {{ difference_low("ours", "theirs") }} AS ci_low, {{ difference_high("ours", "theirs") }} AS ci_high
  FROM rated
)
SELECT *, coalesce(ci_low > 0, FALSE) AS significant FROM bounded
