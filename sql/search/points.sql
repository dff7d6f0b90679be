{# Each profile as a point, the compact form that estimates and bounds use, with the leaf of the tree that holds it. #}
{% import "kinds/nominal.sql" as nominal %}
{% import "kinds/numeric.sql" as numeric %}
WITH centres AS (
  {{ side_by_side("centre", layout.numbers, t.attributes) }}
),

cuts AS (
  {{ cuts(t.profiles, "position", "split", layout.leaf_size) }}
)

SELECT profile, is_query, {{ is_in_tree(layout) }} AS is_candidate,
{% if layout.has_pools %}
  people > 0 AS has_candidates,
{% endif %}
  {{ node("position") }} AS leaf,
  {{ d.divide(node("position"), layout.run_leaves) }} AS run,
  CASE WHEN position = cut THEN split ELSE 0 END AS split,
{% for limit in search.limits %}
  {{ limit.value }}, {{ most(limit, limit.value) }} AS {{ limit.most }},
{% endfor %}
{% if search.has_persons %}
  query_person, query_person_bits,
  CASE WHEN rows_of_others = 0 THEN first_person END AS candidate_person,
  CASE WHEN rows_of_others = 0 THEN {{ bit_of("first_person") }} ELSE 0 END AS candidate_person_bit,
{% endif %}
{% if search.finds == "comparators" %}
  -- No one is their own comparator, so k other points are enough.
  {{ spec.k }} AS needed,
{% elif search.has_persons %}
  -- This many points with another person hold k rows of others: this one holds `rows_of_others`, and the rest one each.
  CAST(greatest({{ spec.k + 1 }} - greatest(rows_of_others, 1), 1) AS INTEGER) AS needed,
{% else %}
  -- This many of the nearest profiles hold k + 1 people: this one holds `people`, and the rest at least one each.
  CAST(greatest({{ spec.k + 2 }} - greatest(people, 1), 1) AS INTEGER) AS needed,
{% endif %}
{% for column in layout.codes %}
  {{ column }},
{% endfor %}
{% for a in layout.numbers %}
  CAST({{ numeric.coordinate(a) }} AS {{ layout.real }}) AS {{ a.slot }},
{% endfor %}
{% for mask in layout.masks %}
  {% call(m) sum_over(mask.members) %}{{ kind_of(m.field).bit(m.field, m) }}{% endcall %} AS {{ mask.name }},
{% endfor %}
{% for mask in layout.wide_masks %}
  {{ nominal.wide_bit(mask.members[0].field, mask.members[0]) }} AS {{ mask.name }},
{% endfor %}
  -- The most that an estimate from this point can be wrong by. It comes from rounding its coordinates, from rounding
  -- exact distances to a multiple of 2^-30, and from levels that share a bit.
  CAST(
    {{ layout.tolerance|sql }}
      * {% call(a) sum_over(layout.numbers) %}coalesce(abs({{ numeric.coordinate(a) }}), 0){% endcall %}

    + 2e-9
    + {% call(m) sum_over(layout.masked_nominals) %}{{ nominal.max_error(m.field, m) }}{% endcall %}

  AS {{ layout.real }}) AS max_error
FROM {{ t.profiles }} AS profiles
JOIN cuts ON cuts.stretch = {{ d.divide("profiles.position", layout.leaf_size) }}
CROSS JOIN {{ t.spans }}
CROSS JOIN centres
