# Someone crosses the robot's path at a right angle, on a collision course, and gives way.
duration: 11
robot:
  rolling: true
  steps:
    - to: [16, 0]
people:
  - id: walker
    start: [8, -7]
    steps:
      - to: [8, 8]
walls:
  - {start: [-4, -10], end: [20, -10]}
  - {start: [20, -10], end: [20, 10]}
  - {start: [20, 10], end: [-4, 10]}
  - {start: [-4, 10], end: [-4, -10]}
