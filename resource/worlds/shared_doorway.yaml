description: Both goals lie behind one door. Whoever sees the wall learns next to nothing until the robot is through.
start: [0, 0]
goals: [[9, 3], [9, -3]]
obstacles:
  - [[6, 0.1], [6.2, 0.1], [6.2, 4], [6, 4]]
  - [[6, -4], [6.2, -4], [6.2, -0.1], [6, -0.1]]
bounds: {x: [-1, 10], y: [-4, 4]}
facts:
  shortest_length: 10.231935  # by way of (6.2, 0.1)
  turns: 1
  observers_agree: false
  ranking_survives: false
