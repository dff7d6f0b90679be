{# For `init`: whether the rows with one value of a column agree in `traits`, as one person's would. #}
WITH cells AS (
  SELECT {{ d.trim(written(column)) }} AS who,
    {% call(trait) concatenation_over(traits, "''") %}{{ d.lower(d.trim(written(trait))) }}{% endcall %} AS traits
  FROM {{ relation }}
)

{{ repeats("cells") }}
