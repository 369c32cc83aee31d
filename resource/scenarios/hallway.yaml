# The robot and one person pass in a 3.2 m hallway, the robot at 1.4 m/s.
duration: 11
robot:
  start: [0, -0.45]
  speed: 1.4
  rolling: true
  steps:
    - to: [18, -0.45]
people:
  - id: walker
    start: [18, 0.45]
    steps:
      - to: [-4, 0.45]
walls:
  - {start: [-6, -1.6], end: [36, -1.6]}
  - {start: [-6, 1.6], end: [36, 1.6]}
  - {start: [-6, -1.6], end: [-6, 1.6]}
  - {start: [36, -1.6], end: [36, 1.6]}
