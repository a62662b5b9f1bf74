SELECT CASE x.status WHEN E'a\n' THEN $$b$$ END, to_json(x) ->> 'id', CAST(id AS numeric(9,2)), now() - INTERVAL '1 day' FROM public.t x, LATERAL unnest(ARRAY[x.email]) AS e(v) /* c */
