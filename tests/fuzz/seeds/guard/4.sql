SELECT `id`, "email", (SELECT min(u.email) FROM u WHERE u.id = a.id) m FROM (SELECT * FROM t EXCEPT VALUES (1, 'a', 'A')) a NATURAL LEFT JOIN u WHERE EXISTS (SELECT 1) # x
