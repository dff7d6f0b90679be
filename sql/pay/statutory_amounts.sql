{# A row for each worker and each basis of pay that they count in. Someone with no basic pay counts in none. #}
{% set pay = spec.pay %}
{% macro basis(component, amount, who="TRUE") -%}
SELECT category, sex, {{ d.to_text(component|sql) }} AS component, {{ amount }} AS amount
FROM {{ t.workers }} WHERE basic IS NOT NULL AND {{ who }}
{%- endmacro %}
{{ basis("basic", "basic") }}
UNION ALL {{ basis("variable", "variable") }}
UNION ALL {{ basis("total", "total") }}
{% if pay.full_time_hours %}
UNION ALL {{ basis("eu_hourly", per_hour("total")) }}
{% endif %}
{% if pay.hourly_pay or pay.full_time_hours %}
UNION ALL {{ basis("uk_hourly", "hourly_pay" if pay.hourly_pay else per_hour("basic"), "full_pay") }}
{% endif %}
