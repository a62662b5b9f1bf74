CREATE VIEW v AS SELECT o.id, (o.amount * 2) AS "twice" FROM orders AS o INNER JOIN items i ON (i.id = o.id) WHERE status IN ('a', 'b') -- paid

select id, amount * 2 twice from orders join items on items.id = orders.id where status = any (array['a'::text, 'c'])
