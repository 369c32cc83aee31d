description: The middle one of three lifts. Bending either way points at another, so the observer is never sure.
start: [0, 0]
goals: [[7, 0], [7, 1.2], [7, -1.2]]
bounds: {x: [-1, 7], y: [-3, 3]}
facts:
  shortest_length: 7
  turns: 0
  becomes_confident: false
  detour_pays: false
