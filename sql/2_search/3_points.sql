{# Each profile in the narrow form that the bounds use, with the leaf of the tree that holds it. #}
{% from "macros/bounds.sql" import cuts, node, real with context %}
{% macro scaled(a) -%}
({{ a.slot }} - centre_{{ a.number }}) / span_{{ a.number }} * {{ a.weight|sql }}
{%- endmacro %}
{% macro bit(member, shared) -%}
{% set code = member.field.slot %}
{% if member.field.scaled -%}
CASE WHEN {{ code }} IS NULL THEN CAST({{ 2 ** member.offset }} AS BIGINT) ELSE {{ 2 ** (member.offset + 1) }} END
{%- else -%}
{% set place = "%s %% %d" % (code, member.width) if shared else "CASE WHEN %s < %d THEN %s ELSE %d END" % (code, member.width, code, member.width - 1) %}
CASE WHEN {{ code }} < 0{% if shared %} OR {{ code }} > {{ layout.common_levels[member.field] }}{% endif %} THEN 0 ELSE {{ d.bit("%d + %s" % (member.offset, place)) }} END
{%- endif %}
{%- endmacro %}
{% set size, unplanned = ["0e0"], ["2e-9"] %}
{% for a in layout.numbers %}
{% do size.append("coalesce(abs(%s), 0)" % scaled(a)) %}
{% endfor %}
{% for mask in layout.masks if not mask.shared %}
{% for member in mask.members if not member.field.scaled %}
{% do unplanned.append("CASE WHEN %s >= %d THEN %s ELSE 0 END" % (member.field.slot, member.width - 1, mask.weight|sql)) %}
{% endfor %}
{% endfor %}
WITH cuts AS ({{ cuts(t.profiles, "position", layout.leaf_size) }})
SELECT profile, is_query, people > 0 AS is_candidate,
  {{ node("position") }} AS leaf,
  {{ d.divide(node("position"), layout.run_leaves) }} AS run,
  CASE WHEN position = cut THEN split ELSE 0 END AS split,
  -- This many profiles, the point's own among them, hold at least k + 1 people.
  CAST(greatest({{ spec.k + 2 }} - greatest(people, 1), 1) AS INTEGER) AS needed,
{% for field in model.within + layout.wide %}
  {{ field.slot }},
{% endfor %}
{% for a in layout.numbers %}
  {{ real(scaled(a), layout) }} AS {{ a.slot }},
{% endfor %}
{% for mask in layout.masks %}
{% set bits = [] %}
{% for member in mask.members %}{% do bits.append(bit(member, mask.shared)) %}{% endfor %}
  {{ bits|summed }} AS {{ mask.name }},
{% endfor %}
  -- How far estimates from this point can fall short: rounding, the grid of distances, and
  -- levels that have appeared since compiling, which share the last bit of their attribute.
  {{ real("%s * (%s)\n    + %s" % (layout.tolerance|sql, size|summed, unplanned|summed), layout) }} AS doubt
FROM {{ t.profiles }} AS profiles
JOIN cuts ON cuts.stretch = {{ d.divide("profiles.position", layout.leaf_size) }}
CROSS JOIN {{ t.spans }}
