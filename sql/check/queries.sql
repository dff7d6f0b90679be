{# The new people of one search. #}
SELECT * FROM {{ t.new_people }} WHERE lacking_field IS NULL AND unranked = {{ unranked_key|sql }}
