{# The new rows whose neighbours one search finds. #}
SELECT * FROM {{ t.new_people }} WHERE lacking_field IS NULL AND unranked = {{ unranked_key|sql }}
