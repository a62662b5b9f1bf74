version: 1
source: a
nodes:
  - name: Sales
    nodes:
      - name: Inner
        terms:
          - &t {name: ARR, description: Yearly}
