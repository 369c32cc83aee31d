description: The room for exaggeration is a work cell. The shortest path stays out of it, and the clearest goes in.
start: [0, 0]
goals: [[10, 2], [10, -2]]
keep_out:
  - [[2, 1], [6, 1.6], [6, 5], [2, 5]]
bounds: {x: [-1, 11], y: [-5, 5]}
facts:
  shortest_length: 10.198039  # the root of 10^2 + 2^2
  keep_out_entries: 0
  detour_pays: true
  keep_out_costs_legibility: true
