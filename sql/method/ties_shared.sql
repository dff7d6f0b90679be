{# Under ties = "share", the people on the radius share equally the places that the closer ones leave. #}
SELECT *,
  {{ shared_total_and_weight() }}
FROM (SELECT *, {{ places(spec.k) }} AS places FROM {{ t.counts }}) AS with_places
