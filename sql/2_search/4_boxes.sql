{# One level of the tree. A box has the interval of each number, and the bits of every code, among the candidates below it. #}
{% from "macros/bounds.sql" import cuts, node, real with context %}
{% set strata = model.within|map(attribute="slot")|list %}
{% set widths = ["0e0"] %}
{% for a in layout.numbers %}
{% do widths.append("coalesce(high_%d - low_%d, 0)" % (a.number, a.number)) %}
{% endfor %}
WITH boxes AS (
  SELECT {{ (["leaf AS node" if level == 1 else "parent AS node"] + strata)|join(", ") }}, max(split) AS first_split
{% for a in layout.numbers %}
    , min({{ a.slot if level == 1 else "low_%d" % a.number }}) AS low_{{ a.number }}, max({{ a.slot if level == 1 else "high_%d" % a.number }}) AS high_{{ a.number }}
{% endfor %}
{% for mask in layout.masks %}
    , bit_or({{ mask.name }}) AS {{ mask.name }}
{% endfor %}
  FROM {{ t.points ~ " WHERE is_candidate" if level == 1 else t["boxes_%d" % (level - 1)] }}
  GROUP BY {{ (["1"] + strata)|join(", ") }}
),
cuts AS ({{ cuts("(SELECT node, first_split AS split FROM boxes) AS nodes", "node", layout.fan_out) }})
SELECT boxes.*,
  {{ node("boxes.node") }} AS parent,
  CASE WHEN boxes.node = cut THEN first_split ELSE 0 END AS split,
  -- Overstated, so that rounding can only lower a bound.
  {{ real("(%s) * %s" % (widths|summed, (1 + layout.tolerance)|sql), layout) }} AS width
FROM boxes JOIN cuts ON cuts.stretch = {{ d.divide("boxes.node", layout.fan_out) }}
