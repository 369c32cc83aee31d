# The robot and one person pass in a 3.2 m hallway, the robot at 2.8 m/s.
duration: 8
robot:
  start: [0, -0.45]
  speed: 2.8
  rolling: true
  steps:
    - to: [28, -0.45]
people:
  - id: walker
    start: [20, 0.45]
    steps:
      - to: [-4, 0.45]
walls:
  - {start: [-6, -1.6], end: [36, -1.6]}
  - {start: [-6, 1.6], end: [36, 1.6]}
  - {start: [-6, -1.6], end: [-6, 1.6]}
  - {start: [36, -1.6], end: [36, 1.6]}
