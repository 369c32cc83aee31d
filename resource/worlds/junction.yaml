description: A 3.2 m corridor that ends in a T. The shortest path shaves the corner, with no clearance.
start: [0, 0]
goals: [[9.6, 5], [9.6, -5]]
obstacles:
  - [[-1, 1.6], [8, 1.6], [8, 6], [-1, 6]]
  - [[-1, -6], [8, -6], [8, -1.6], [-1, -1.6]]
bounds: {x: [-1, 11.2], y: [-6, 6]}
facts:
  shortest_length: 11.916090  # by way of (8, 1.6)
  turns: 1
  min_clearance: 0
  observers_agree: false
  becomes_confident: true
