{# A digest of the rows that meet `[where]`. It is a sum of their digests, so it does not depend on their order. #}
{# Derived columns are left out, so that adding a formula does not change the digest. #}
{% set given = model.stored|reject("in", model.stored_derived)|list %}
{% set row %}
{% call(stored) concatenation_over(given|sort, d.to_text("id")) %}
{% set column = model.stored[stored] %}
coalesce({{ text_of(stored, column.kind, model.stand_ins.get(column.name)) }}, '')
{% endcall %}
{% endset %}
WITH digests AS (
  SELECT CAST({{ d.hash60(row) }} AS DECIMAL(38, 0)) AS digest FROM {{ t.source }}
)

SELECT md5({{ d.to_text("sum(digest)") }}) AS fingerprint, count(*) AS kept_rows FROM digests
