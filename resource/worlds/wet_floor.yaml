description: The shortest path crosses a wet floor. A little more length avoids it and is clearer too.
start: [0, 0]
goals: [[9, 2], [9, -2]]
keep_out:
  - [[3.5, 0.8], [4.5, -0.2], [5.5, 0.8], [4.5, 1.8]]
bounds: {x: [-1, 10], y: [-4, 4]}
facts:
  shortest_length: 9.219544  # the root of 9^2 + 2^2
  keep_out_entries: 1
  detour_pays: true
  keep_out_costs_legibility: false
