{# Split each query's leaves into two passes. Those with a low bound probably hold its nearest, so they go first. #}
SELECT profile, node, bound, bound * 2 <= reach AS in_first_pass FROM {{ t[leaves] }}
