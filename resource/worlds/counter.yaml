description: >-
  An L-shaped counter, built of two touching boxes, forces the robot toward the wrong goal first. That misleads an
  observer who reckons in straight lines.
start: [0, 0]
goals: [[8, -1], [8, 3]]
obstacles:
  - [[3, -3], [3.6, -3], [3.6, 2], [3, 2]]
  - [[3.6, 1.4], [5, 1.4], [5, 2], [3.6, 2]]
bounds: {x: [-1, 9], y: [-3, 4]}
facts:
  shortest_length: 9.848192  # by way of (3, 2) and (5, 2)
  turns: 2
  misleads_straight_observer: true
  ranking_survives: false
