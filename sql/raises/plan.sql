{# The raises, under any cap and budget. `closes` is how much of the gaps each one closes. #}
{% set scale = model.scale %}
{% set budget, cap, blind = terms if terms is defined else (none, none, false) %}
{% set own_y = y_of("own_amount", scale) %}
WITH wanted AS (
  SELECT id, place, own_amount, fte, difference, pool, weight, effect,
    {{ "greatest(-difference, 0e0)" if blind else "rise" }} AS rise
{% if cap is not none %}
    , {{ y_of("own_amount * " ~ (1 + cap)|sql, scale) }} - {{ own_y }} AS most
{% endif %}
  FROM {{ r.raise_candidates }}
),

{% if cap is not none and not blind %}
-- What the cap holds back from one person goes to those who are next furthest behind.
pooled AS (
  SELECT *, weight AS rate, difference AS low, difference + most AS high,
    sum(weight * rise) OVER (PARTITION BY pool) AS volume
  FROM wanted WHERE pool IS NOT NULL
),

capped AS (
  SELECT id, place, own_amount, fte, difference, effect, {{ risen() }} AS rise
  FROM pooled LEFT JOIN ({{ common_level("pooled") }}) AS levels ON levels.pool = pooled.pool
),
{% else %}
capped AS (
  SELECT id, place, own_amount, fte, difference, effect, {{ "rise" if cap is none else "least(rise, most)" }} AS rise
  FROM wanted
),
{% endif %}

-- From here a level is in money, or in logarithms a share of what is expected, so that the cost is in proportion to it.
priced AS (
  SELECT *, 0 AS pool, {{ reported("difference", scale) }} AS low, {{ reported("difference + rise", scale) }} AS high,
    fte * {{ "own_amount / exp(difference)" if scale.is_relative else "1e0" }} AS rate
{% if budget is not none %}
    , {{ budget|sql }} AS volume
{% endif %}
  FROM capped WHERE rise > 0
),

-- Raises are rounded down to cents, so that the cap and the budget hold.
rounded AS (
  SELECT id, place, own_amount, fte, difference, effect,
    floor({{ "(high - low)" if budget is none else risen() }} * rate / fte * 100 + 1e-6) / 100 AS raised
  FROM priced
{% if budget is not none %}
  LEFT JOIN ({{ common_level("priced") }}) AS levels ON levels.pool = priced.pool
{% endif %}
)

SELECT id, own_amount, raised AS {{ "raise"|name }},
  {{ d.nearest_whole("(own_amount + raised) * 1e6") }} / 1e6 AS new_amount,
  {{ d.nearest_whole("raised * fte * 1e6") }} / 1e6 AS cost,
  place, difference, effect * ({{ y_of("own_amount + raised", scale) }} - {{ own_y }}) AS closes
FROM rounded
WHERE raised > 0
