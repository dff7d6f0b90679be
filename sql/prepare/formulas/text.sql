{# How text is compared. The spec's values pass through the same SQL as the data's. #}

{# Trimmed, Unicode-normalised and without case. Blank text is missing. Engines differ on lowering Σ and İ. #}
{% macro folded(text) -%}
{% set lowered = d.normalise(d.lower(d.trim(text))) %}
nullif(replace(replace(replace({{ lowered }}, 'ß', 'ss'), 'ς', 'σ'), {{ "i\u0307"|sql }}, 'i'), '')
{%- endmacro %}

{# Equal for texts that differ only by a final full stop, or in the form of a space, quote, dash or letter. #}
{% macro plain_form(folded_text) -%}
{% set fancy = "’‘“”–—\u00a0\u202f\u3000．。０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ" %}
{% set plain = "''\"\"--   ..0123456789abcdefghijklmnopqrstuvwxyz" %}
TRIM(TRAILING '.' FROM replace(translate({{ folded_text }}, {{ fancy|sql }}, {{ plain|sql }}), '  ', ' '))
{%- endmacro %}

{# Against a value named in the spec, 1, 1.0 and TRUE are one label. #}
{% macro label(folded_text) -%}
CASE {{ folded_text }} WHEN 'true' THEN '1' WHEN 'false' THEN '0'
  ELSE {{ without_zeros(folded_text) }} END
{%- endmacro %}

{#
  The same, but for true and false, where it must run on every row. Most cells are plain enough to need only lowering.
  `keys_of` in `compiler/listed.py` gives the keys of the spec's values.
#}
{% macro key(text) -%}
CASE WHEN {{ d.matches(text, "[0-9A-Za-z_-]*|[0-9A-Za-z_.-]*[1-9A-Za-z]") }} THEN lower({{ text }})
    ELSE coalesce({{ without_zeros(folded(text)) }}, '') END
{%- endmacro %}

{% macro without_zeros(text) -%}
{{ d.replace(text, '^(-?[0-9]+)[.,]0{1,2}$', '\\1') }}
{%- endmacro %}

{% macro is_among(value, options) -%}
{{ value }} IN ({{ options|map("sql")|join(", ") }})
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
{% if reading.formats -%}
{{ d.try_strptime(plain.text, reading.formats, reading.kind) }}
{%- elif reading.sql_type -%}
TRY_CAST({{ plain.text }} AS {{ reading.sql_type }})
{%- else -%}
{{ d.try_cast(plain.text, reading.kind) }}
{%- endif %}
{%- endmacro %}

{# A cast alone is too forgiving: it would round 1.6 to an integer. #}
{% macro fits(text, reading) -%}
CASE WHEN {{ d.matches(text, " *(?:" ~ reading.pattern ~ ") *") }}
    THEN {{ parsed(text, reading) }} IS NOT NULL ELSE FALSE END
{%- endmacro %}

{# NULL unless the text is what `reading` expects. #}
{% macro parsed_if_fit(text, reading) -%}
CASE WHEN {{ d.matches(text, " *(?:" ~ reading.pattern ~ ") *") }} THEN {{ parsed(text, reading) }} END
{%- endmacro %}

{% macro number_in(text, reading) -%}
{{ d.as_number(parsed_if_fit(text, reading), reading.kind) }}
{%- endmacro %}

{#
  A column's text, in a query that is grouped by it. The test of the count is always true. It stops an engine from
  moving a later filter in front of the grouping, where it would run on every row and not once for each spelling.
#}
{% macro spelling(text) -%}
CASE WHEN count(*) > 0 THEN {{ text }} END
{%- endmacro %}

{% macro quoted(text) -%}
concat({{ "'"|sql }}, substr({{ text }}, 1, 80), {{ "'"|sql }})
{%- endmacro %}

{# An aggregate: the first ten texts by `place`, and a sign of any more. #}
{% macro listed(text) -%}
{% set shown %}CASE WHEN place <= 10 THEN {{ text }} WHEN place = 11 THEN '…' END{% endset %}
{{ d.joined(shown, ", ", "place") }}
{%- endmacro %}
