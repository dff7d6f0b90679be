{# What the layout of the search is chosen from. #}
SELECT position, individuals, missing, lowest, highest FROM {{ t.attributes }}
