{# The raises that close every gap, with no cap and no budget. #}
SELECT {{ table.columns|map("name")|join(", ") }} FROM {{ t.plan }}
{{ d.stored_order("id") }}
