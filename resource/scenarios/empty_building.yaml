# The robot drives laps through a furnished office and its corridor. Nobody is there.
duration: 120
robot:
  loop: true
  steps:
    - to: [18, 0]
    - to: [18, 6]
    - to: [0, 6]
    - to: [0, 0]
furniture:
  - {kind: bin, at: [3, -1.3]}
  - {kind: chair, at: [6, -1.3], yaw: 1.57}
  - {kind: chair, at: [6.7, -1.3], yaw: 1.57}
  - {kind: cabinet, at: [11, -1.35], yaw: 1.57}
  - {kind: plant, at: [14, 1.15]}
  - {kind: coat_stand, at: [20.6, -0.8], yaw: 2.5}
  - {kind: sofa, at: [21.4, 3], yaw: 3.14}
  - {kind: plant, at: [21, 5]}
  - {kind: pillar, at: [15.5, 4]}
  - {kind: pillar, at: [9, 4]}
  - {kind: pillar, at: [2.5, 4]}
  - {kind: table, at: [12, 3.2], yaw: 1.57}
  - {kind: chair, at: [11.6, 4], yaw: -1.3}
  - {kind: chair, at: [12.7, 4.3], yaw: -2.2}
  - {kind: table, at: [6, 8.6], yaw: 1.57}
  - {kind: chair, at: [5.6, 7.7], yaw: 1.4}
  - {kind: chair, at: [7, 7.5], yaw: 2.6}
  - {kind: table, at: [14, 8.6], yaw: 1.57}
  - {kind: chair, at: [14, 7.7], yaw: 1.7}
  - {kind: cabinet, at: [10, 9.75], yaw: -1.57}
  - {kind: cabinet, at: [5.5, 1.85], yaw: 1.57}
  - {kind: bin, at: [16.3, 7.8]}
  - {kind: coat_stand, at: [-2.2, 8.5], yaw: -0.7}
  - {kind: plant, at: [-2.3, 3]}
posters:
  - {at: [21.98, 0.6], yaw: 3.1416}
  - {at: [-2.98, 6], yaw: 0}
walls:
  - {start: [-3, -1.6], end: [22, -1.6]}
  - {start: [22, -1.6], end: [22, 10]}
  - {start: [22, 10], end: [-3, 10]}
  - {start: [-3, 10], end: [-3, -1.6]}
  - {start: [2, 1.6], end: [8, 1.6]}
  - {start: [9, 1.6], end: [16, 1.6]}
  - {start: [8, 1.6], end: [8.3, 2.45], height: 2.0}  # an open door
