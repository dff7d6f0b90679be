{# The scorecard, from which `expected` can be worked out by hand. #}
SELECT position, attribute, term, level, knot, points FROM {{ t.scorecard }}
{{ d.stored_order("position") }}
