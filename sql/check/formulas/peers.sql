{# What a row's peers say of it. `checks/expected.py` describes the cuts and their cells. #}

{# y less an estimate, or 0 for a new row. An amount's is at most one unit, so that no stray salary bends a mean. #}
{% macro residual(estimate, scale) -%}
least(greatest(coalesce(y - {{ prediction(estimate, scale) }}, 0e0), -1e0), 1e0)
{%- endmacro %}

{#
  A sum over the peers in a row's cell. A peer is left out of their own sum, so that their residual is as large as a
  new person's would be. The code -1 is for levels that no two people share. Rounded terms add up alike in any order.
#}
{% macro of_other_peers(term, cut) -%}
{% set is_peer = "y IS NOT NULL" ~ (" AND %s <> -1" % cut.cell if cut.field else "") %}
{% set own = "CASE WHEN %s THEN %s ELSE 0e0 END" % (is_peer, rounded(term)) %}
(sum({{ own }}) OVER (PARTITION BY {{ cut.cell }})
      - {{ own }})
{%- endmacro %}

{# The spread, with the error of the estimate itself. #}
{% macro width() -%}
(spread * sqrt(1e0 + leverage))
{%- endmacro %}

{% macro ranking(value) -%}
row_number() OVER (ORDER BY {{ value }}) AS rank, count(*) OVER () AS ranks
{%- endmacro %}

{# An aggregate of rows with a `ranking`. A further value falls below the k-th of n with a chance of k / (n + 1). #}
{% macro quantile(value, share) -%}
{% set rank %}floor((ranks + 1) * {{ (share * 100)|round|sql }} / 100e0 + 0.5e0){% endset %}
max(CASE WHEN rank <= greatest({{ rank }}, 1) THEN {{ value }} END)
{%- endmacro %}
