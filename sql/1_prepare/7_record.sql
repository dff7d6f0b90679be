{#
  What `icx_audits` says of the input: the spec with the ranges that were found, row counts, and
  a fingerprint. That is a sum of the rows' digests, so it does not depend on their order.
#}
{% set cells = [d.to_text("id")] %}
{% for stored in model.stored|sort %}
{% do cells.append("coalesce(%s, '')" % d.as_text(stored|name, model.stored[stored].kind)) %}
{% endfor %}
WITH ranges AS (
  SELECT position, CASE WHEN high > low THEN concat('[', {{ d.to_text("low") }}, ', ', {{ d.to_text("high") }}, ']') ELSE 'null' END AS json
  FROM {{ t.attributes }}
),
pieces AS (
  SELECT * FROM (VALUES
{% for text, position in spec_pieces %}
    ({{ loop.index }}, {{ text|sql }}, {{ position }}){{ "," if not loop.last }}
{% endfor %}
  ) AS named (place, piece, position)
)
SELECT
  (SELECT {{ d.joined("concat(piece, coalesce(json, ''))", "", "place") }}
    FROM pieces LEFT JOIN ranges ON ranges.position = pieces.position) AS spec,
  md5({{ d.to_text("sum(CAST(%s AS DECIMAL(38, 0)))" % d.hash60(d.concatenated(cells))) }}) AS fingerprint,
  count(*) AS source_rows,
  (SELECT count(reason) FROM {{ t.coded }}) AS excluded_rows
FROM {{ t.source }}
