{# The five metrics, with the count of supported flags and the consistency that chance alone would give. #}
SELECT metrics.*,
  (SELECT CAST(sum(CAST(supported AS INTEGER)) AS BIGINT) FROM {{ r.scores }}) AS supported,
{% if model.scale.is_amount %}
  {{ d.null("double") }} AS chance_consistency
{% else %}
  (SELECT chance_consistency FROM {{ t.chance }}) AS chance_consistency
{% endif %}
FROM {{ t.metrics }} AS metrics
