{# The audited rows, or of a large table those that a digest of the id picks, which every engine does alike. #}
SELECT coded.*,
{% for field in number_outcomes %}
  {{ stored_number(field, "source.") }} AS {{ field.unclamped }},
{% endfor %}
{% if spec.outcome.is_amount %}
  -- Which quarter of the amounts the person is in.
  floor(4e0 * (rank() OVER (ORDER BY coded.amount) - 1) / count(*) OVER ()) AS outcome_class
{% else %}
  coded.outcome AS outcome_class
{% endif %}
FROM {{ t.coded }} AS coded
{% if number_outcomes %}
JOIN {{ t.source }} AS source ON source.id = coded.id
{% endif %}
CROSS JOIN (SELECT {{ d.divide("max(individuals)", sample_rows) }} + 1 AS stride FROM {{ t.attributes }}) AS sizes
WHERE coded.reason IS NULL AND {{ d.hash60(d.to_text("coded.id")) }} % sizes.stride = 0
