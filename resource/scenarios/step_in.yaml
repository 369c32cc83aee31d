# Someone waits by the wall, steps into the path of the robot at 2.8 m/s, stands there, and leaves.
duration: 16
robot:
  start: [0, -0.45]
  speed: 2.8
  rolling: true
  brakes: true
  steps:
    - to: [26, -0.45]
people:
  - id: walker
    start: [16, 1.15]
    avoids: false
    steps:
      - {until_robot_within: 11, face: robot}
      - {to: [16, -0.45], wait: 5, face: robot}
      - to: [15.5, 1.1]
      - to: [4, 1.1]
walls:
  - {start: [-6, -1.6], end: [36, -1.6]}
  - {start: [-6, 1.6], end: [36, 1.6]}
  - {start: [-6, -1.6], end: [-6, 1.6]}
  - {start: [36, -1.6], end: [36, 1.6]}
