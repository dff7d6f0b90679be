{# What `icx_audits` says of the input: the spec with the ranges that were found, and row counts. #}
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
  fingerprint, source_rows,
  (SELECT count(reason) FROM {{ t.coded }}) AS excluded_rows
FROM {{ t.fingerprint }}
