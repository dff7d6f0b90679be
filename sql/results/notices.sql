{# The run's warnings and notices. #}
SELECT severity, message FROM {{ t.notices }}
UNION ALL SELECT severity, message FROM {{ t.advice }}
{% for overlap in (scorecard.overlaps if scorecard else []) if overlap.column.name < overlap.other.name %}
UNION ALL SELECT 'warning', concat({{ overlap.column.title|sql }}, ' and ', {{ overlap.other.title|sql }},
  ' pick out much the same people, in ', {{ scorecard.names_of(overlap)|map("pprint")|join(", ")|truncate(200)|sql }},
  '. For those people the gaps of each include any gap of the other, so do not add them up.')
{% endfor %}
{% for ratio in (scorecard.ratios if scorecard else []) %}
UNION ALL SELECT 'notice', concat('The ratio ', {{ ratio.formula|sql }}, ' explains much of the outcome, and the ',
  'verdict allows for it. To make neighbours similar by it too, add the line ', {{ ratio.line|sql }},
  ' under [derived], and list it as a numeric attribute.')
{% endfor %}
{% if scorecard and scorecard.fingerprint %}
UNION ALL SELECT 'warning', concat(
  'The scorecard was fitted when this audit was compiled, on {{ scorecard.rows }} rows that differ from these ',
  audited_rows, '. Until it is compiled again, do not rely on the verdicts or on supported flags.')
FROM {{ t.record }} WHERE fingerprint <> {{ scorecard.fingerprint|sql }}
{% endif %}
{{ d.stored_order("severity DESC, message") }}
