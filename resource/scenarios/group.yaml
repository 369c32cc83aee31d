# Three people stand talking while the robot drives past them.
duration: 16
robot:
  speed: 1.0
  steps:
    - wait: 2
    - to: [13, 0]
people:
  - id: a
    start: [6.3, 2.0]
    loop: true
    steps:
      - {face_point: [7, 2], look: b, wait: 3}
      - {face_point: [7, 2], look: c, wait: 2}
  - id: b
    start: [7.35, 2.6]
    loop: true
    steps:
      - {face_point: [7, 2], look: a, wait: 4}
      - {face_point: [7, 2], look: c, wait: 1.5}
  - id: c
    start: [7.35, 1.4]
    loop: true
    steps:
      - {face_point: [7, 2], look: a, wait: 2.5}
      - {face_point: [7, 2], look: b, wait: 3}
walls:
  - {start: [-4, -5], end: [16, -5]}
  - {start: [16, -5], end: [16, 6]}
  - {start: [16, 6], end: [-4, 6]}
  - {start: [-4, 6], end: [-4, -5]}
