{# How text is compared. The spec's values pass through the same SQL as the data's. #}

{# Trimmed, Unicode-normalised and without case. Blank text is missing. Engines differ on lowering Σ and İ. #}
{% macro folded(text) -%}
nullif(replace(replace(replace({{ d.normalise(d.lower(d.trim(text))) }}, 'ß', 'ss'), 'ς', 'σ'), {{ "i\u0307"|sql }}, 'i'), '')
{%- endmacro %}

{# Against a value named in the spec, 1, 1.0 and TRUE are one label. #}
{% macro label(folded_text) -%}
CASE {{ folded_text }} WHEN 'true' THEN '1' WHEN 'false' THEN '0'
  ELSE {{ d.replace(folded_text, '^(-?[0-9]+)[.,]0{1,2}$', '\\1') }} END
{%- endmacro %}

{# What exports write where a number, a date or a decision is missing. #}
{% macro is_marker(folded_text) -%}
{{ folded_text }} IN ('na', 'n/a', '#n/a', '<na>', 'nan', 'nat', 'null', '?')
{%- endmacro %}

{% macro is_missing(text) -%}
{% set bare = "lower(" ~ d.trim(text) ~ ")" %}
coalesce({{ bare }} = '' OR {{ is_marker(bare) }}, TRUE)
{%- endmacro %}

{# Text as the number or date that it spells, or NULL. #}
{% macro parsed(text, reading) -%}
{% set plain = namespace(text=text) %}
{% for pattern, replacement in reading.rewrites %}
{% set plain.text = d.replace(plain.text, pattern, replacement) %}
{% endfor %}
{{ d.try_strptime(plain.text, reading.formats, reading.kind) if reading.formats else d.try_cast(plain.text, reading.kind) }}
{%- endmacro %}

{# A cast alone is too forgiving: it would round 1.6 to an integer. #}
{% macro fits(text, reading) -%}
CASE WHEN {{ d.matches(text, " *(?:" ~ reading.pattern ~ ") *") }} THEN {{ parsed(text, reading) }} IS NOT NULL ELSE FALSE END
{%- endmacro %}

{# A column's text in a query grouped by it. Tied to the count, it keeps engines from testing every row. #}
{% macro spelling(text) -%}
CASE WHEN count(*) > 0 THEN {{ text }} END
{%- endmacro %}

{% macro quoted(text) -%}
concat({{ "'"|sql }}, substr({{ text }}, 1, 80), {{ "'"|sql }})
{%- endmacro %}
