{# The leaves that each query has kept. Those with a low bound likely hold its nearest, and are compared first. #}
SELECT profile, node, bound, bound * 2 <= reach AS is_likely FROM {{ t[kept] }}
