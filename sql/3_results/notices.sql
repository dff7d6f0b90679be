{# The run's warnings and notices. #}
SELECT severity, message FROM {{ t.notices }}
{{ d.stored_order("severity DESC, message") }}
