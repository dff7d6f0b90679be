{#
  For each protected column, everyone whose group is known, with their residual: their y less the scorecard's.
  From here until `named_gaps`, these are in multiples of the scorecard's `unit`, so that their squares add up exactly.
#}
{% from "method/formulas/amounts.sql" import y_of %}
{% set amount = "coded.amount" if model.scale.is_amount else "CAST(coded.outcome AS " ~ d.double ~ ")" %}
{% set y, unit = y_of(amount, model.scale), scorecard.unit|sql %}
{% for match in matchings %}
{% set column = match.column %}
SELECT own.field, own.code, own.privileged, coded.id, members.profile, members.pool,
{% for breakdown in model.by %}
  coded.{{ breakdown.slot }},
{% endfor %}
  {{ amount }} AS amount,
  {{ y }} / {{ unit }} AS y,
  predicted_{{ column.number }} / {{ unit }} AS predicted,
  ({{ y }} - predicted_{{ column.number }}) / {{ unit }} AS residual
FROM {{ t.coded }} AS coded
JOIN {{ t.expected }} AS expected ON expected.id = coded.id
JOIN {{ t[match.search.prefix ~ "members"] }} AS members ON members.id = coded.id
JOIN {{ t.group_names }} AS own ON own.field = {{ column.number }} AND own.code = coded.{{ column.slot }}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
