{# The verdict's steps take people by profile. Over all pairs, each person is a profile of their own, in no pool. #}
SELECT id, id AS profile, CASE WHEN FALSE THEN id END AS pool FROM {{ t.people }}
