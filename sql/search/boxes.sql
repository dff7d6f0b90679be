{# Store one level of the tree: its boxes, each with its parent node. #}
WITH cuts AS (
  {{ cuts(t.nodes, "node", "first_split", layout.fan_out) }}
)

SELECT nodes.*,
  {{ node("nodes.node") }} AS parent,
  CASE WHEN nodes.node = cut THEN first_split ELSE 0 END AS split,
  -- A lower bound subtracts the width. The width is overstated a little, so that rounding can only lower the bound.
  CAST(
    {% call(a) sum_over(layout.numbers) %}coalesce({{ a.high }} - {{ a.low }}, 0){% endcall %}

    * {{ layout.widening|sql }}
  AS {{ layout.real }}) AS width
FROM {{ t.nodes }} AS nodes
JOIN cuts ON cuts.stretch = {{ d.divide("nodes.node", layout.fan_out) }}
