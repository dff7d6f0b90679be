{# How alike each group and its matches are, on each attribute. #}
SELECT
  {{ name_of("balance.field", model.protected) }} AS attribute,
  value, attributes.attribute AS compared_on, difference_before, difference_after,
  unmatched_share, unseen_share
FROM {{ t.balance }} AS balance
JOIN {{ t.group_names }} AS own ON own.field = balance.field AND own.code = balance.code
JOIN {{ t.attributes }} AS attributes ON attributes.position = balance.position
