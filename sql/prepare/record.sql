{# What `icx_audits` says of the input: the spec with the ranges that were found, and row counts. #}
WITH ranges AS (
  SELECT position,
    CASE WHEN high > low THEN concat('[', {{ d.to_text("low") }}, ', ', {{ d.to_text("high") }}, ']')
      ELSE 'null' END AS json
  FROM {{ t.attributes }}
),

-- The spec's JSON, in pieces. After each comes the range of the attribute at `position`.
pieces AS (
  SELECT * FROM {{ spec_pieces|values(numbered=true) }} AS named (place, piece, position)
)

SELECT
  (SELECT {{ d.joined("concat(piece, coalesce(json, ''))", "", "place") }}
    FROM pieces LEFT JOIN ranges ON ranges.position = pieces.position) AS spec,
  fingerprint,
  kept_rows + {{ where.conditions|sum(attribute="removed_earlier") }}
{% if where.tested %}
    + (SELECT coalesce(CAST(sum(people) AS BIGINT), 0) FROM {{ t.filter_counts }} WHERE first_failed IS NOT NULL)
{% endif %}
    AS source_rows,
  kept_rows - excluded_rows AS audited_rows, excluded_rows
FROM {{ t.fingerprint }}
CROSS JOIN (SELECT count(reason) AS excluded_rows FROM {{ t.coded }}) AS left_out
