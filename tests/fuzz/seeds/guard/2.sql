SELECT status, sum(id) FILTER (WHERE email LIKE '%\_a''b'), rank() OVER (PARTITION BY status ORDER BY count(*) DESC) FROM t GROUP BY ROLLUP (status) HAVING max(id) > 1 -- note
