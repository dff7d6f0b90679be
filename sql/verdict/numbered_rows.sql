{#
  Number the audited rows in the order of their values. The folds and the training sample follow that number, so they
  depend on neither the source's order nor the engine. Ids break only the ties between rows that are equal in all else.
#}
WITH numbered AS (
  SELECT *, row_number() OVER (ORDER BY {{ model.verdict_columns|join(" NULLS FIRST, ") }} NULLS FIRST, id) AS place
  FROM {{ t.coded }}
  WHERE reason IS NULL
)

{% set person = "coalesce(person, -place)" if model.person else "place" %}
SELECT id, place, {{ model.verdict_columns|reject("in", ("person", "sample_weight"))|join(", ") }},
  -- All of a person's rows are in one fold, so that no tree that estimates one of them has seen another.
  {{ person }} AS person, CAST(abs({{ person }}) % {{ folds }} AS INTEGER) AS fold,
  {{ "sample_weight" if model.sample_weight else "1e0" }} / {{ weight_unit|sql }} AS sample_weight
FROM numbered
