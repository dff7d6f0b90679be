{# The numbers and codes that were compared, from which the components are derived on demand. #}
SELECT id, {{ model.attributes|map(attribute="slot")|join(", ") }} FROM {{ t.coded }} WHERE reason IS NULL
