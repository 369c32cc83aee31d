description: The shortest path runs straight past a shelf with a metre to spare. Legibility is bought with clearance.
start: [0, 0]
goals: [[10, 0], [9, -4]]
obstacles:
  - [[2, 1], [8, 1], [8, 1.6], [2, 1.6]]
bounds: {x: [-1, 11], y: [-5, 1.6]}
facts:
  shortest_length: 10
  turns: 0
  min_clearance: 1
  detour_pays: true
  detour_loses_clearance: true
