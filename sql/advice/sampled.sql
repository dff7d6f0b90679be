{# The audited rows, or of a large table those that a digest of the id picks, which every engine does alike. #}
SELECT coded.*,
{% if spec.outcome.is_amount %}
  -- Which quarter of the amounts the person is in.
  floor(4e0 * (rank() OVER (ORDER BY amount) - 1) / count(*) OVER ()) AS outcome_class
{% else %}
  outcome AS outcome_class
{% endif %}
FROM {{ t.coded }} AS coded
CROSS JOIN (SELECT {{ d.divide("max(individuals)", sample_rows) }} + 1 AS stride FROM {{ t.attributes }}) AS sizes
WHERE reason IS NULL AND {{ d.hash60(d.to_text("id")) }} % stride = 0
