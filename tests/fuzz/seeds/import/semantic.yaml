semantic_model:
  - name: m
    datasets:
      - {name: orders, source: a.orders}
    metrics:
      - name: revenue
        description: Sales
        expression: {dialects: [{dialect: ANSI_SQL, expression: SUM(orders.amt)}]}
        ai_context: {synonyms: [sales]}
