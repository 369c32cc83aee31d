# One person walks to and fro, near and far, before the standing robot: the recording that calibration needs.
duration: 120
people:
  - id: walker
    start: [3, 2]
    loop: true
    steps:
      - to: [1.9, 1.7]
      - to: [1.9, -1.7]
      - to: [1.9, 1.7]
      - to: [6.5, 3.5]
      - to: [6.5, -3.5]
      - to: [2, -1.7]
      - to: [1.9, 1.7]
      - to: [1.9, -1.7]
      - to: [7, 0]
      - to: [2, -0.5]
furniture:
  - {kind: cabinet, at: [3, 4.75], yaw: -1.57}
  - {kind: table, at: [-2, -3]}
  - {kind: chair, at: [-1.2, -3], yaw: 3}
walls:
  - {start: [-4, -5], end: [8, -5]}
  - {start: [8, -5], end: [8, 5]}
  - {start: [8, 5], end: [-4, 5]}
  - {start: [-4, 5], end: [-4, -5]}
