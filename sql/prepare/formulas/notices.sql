{# The lists of values that notices give. #}

{# `rows` has a `written` text and its `people`. This adds the `place` by which `listed` puts the commonest first. #}
{% macro by_frequency(rows, partition="") -%}
(
  SELECT *, row_number() OVER ({{ partition }} ORDER BY people DESC, {{ d.by_code_point("written") }}) AS place
  FROM {{ rows }}
) AS ranked
{%- endmacro %}

{% macro with_count(text, people) -%}
concat({{ quoted(text) }}, ' (', {{ people }}, ')')
{%- endmacro %}

{# One row: the commonest values of `written` in some rows, each of which stands for `people`, and how many have any. #}
{% macro commonest(written, people, rows) -%}
{% set spellings %}(
    SELECT written, sum(people) AS people
    FROM (SELECT {{ written }} AS written, {{ people }} AS people FROM {{ rows }}) AS cells
    WHERE written IS NOT NULL GROUP BY written
  ) AS spellings{% endset %}
(
  SELECT coalesce({{ listed(quoted("written")) }}, 'none') AS found, CAST(sum(people) AS BIGINT) AS people
  FROM {{ by_frequency(spellings) }}
) AS commonest
{%- endmacro %}

{# One row, if any of the spec's labels has no `match` in `cells`. `named` has a row for each key of each label. #}
{% macro absent_labels(named, cells, match="cell_key = own_key") -%}
(
  SELECT {{ listed("label") }} AS absent
  FROM (
    SELECT label, row_number() OVER (ORDER BY min(position)) AS place
    FROM {{ named|values(numbered=true) }} AS named (position, label, own_key, code)
    LEFT JOIN ({{ cells }}) AS cells ON {{ match }}
    GROUP BY label
    HAVING count(cell_key) = 0
  ) AS ranked
  HAVING count(*) > 0
) AS unmatched
{%- endmacro %}
