# One person walks to and fro, near and far, before the standing robot: the recording that calibration needs.
duration: 90
people:
  - id: walker
    start: [3, 2]
    speed: 1.1
    loop: true
    steps:
      - to: [2.5, -2]
      - to: [5, -3]
      - to: [5, 3]
      - to: [2, 0.5]
      - to: [5.5, -0.5]
      - to: [2, -1]
      - to: [3, 2]
furniture:
  - {kind: cabinet, at: [3, 4.75], yaw: -1.57}
  - {kind: table, at: [-2, -3]}
  - {kind: chair, at: [-1.2, -3], yaw: 3}
walls:
  - {start: [-4, -5], end: [8, -5]}
  - {start: [8, -5], end: [8, 5]}
  - {start: [8, 5], end: [-4, 5]}
  - {start: [-4, 5], end: [-4, -5]}
