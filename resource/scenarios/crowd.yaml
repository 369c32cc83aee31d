# Twenty people in a hall, while the robot drives laps. Nothing ends, so any duration will do.
duration: 60
robot:
  start: [-5, -3]
  speed: 1.0
  brakes: true
  loop: true
  steps:
    - to: [5, -3]
    - to: [5, 3]
    - to: [-5, 3]
    - to: [-5, -3]
people:
  - id: p1
    start: [-8, -5]
    loop: true
    steps: &roam
      - wander: &floor [-9, -6, 9, 6]
      - wander: *floor
      - {wander: *floor, wait: 3}
  - {id: p2, start: [-8, -1], speed: 1.1, loop: true, steps: *roam}
  - {id: p3, start: [-8, 1.5], speed: 1.3, loop: true, steps: *roam}
  - {id: p4, start: [-8, 5], speed: 1.2, loop: true, steps: *roam}
  - {id: p5, start: [-4, -5], speed: 1.3, loop: true, steps: *roam}
  - {id: p6, start: [-4, -1], speed: 1.3, loop: true, steps: *roam}
  - {id: p7, start: [-4, 1.5], speed: 0.9, kind: child, loop: true, steps: *roam}
  - {id: p8, start: [-4, 5], speed: 0.9, loop: true, steps: *roam}
  - {id: p9, start: [0, -5], speed: 1.5, loop: true, steps: *roam}
  - {id: p10, start: [0, -1], speed: 1.1, loop: true, steps: *roam}
  - {id: p11, start: [0, 1.5], speed: 1.1, loop: true, steps: *roam}
  - {id: p12, start: [0, 5], speed: 1.6, kind: child, loop: true, steps: *roam}
  - {id: p13, start: [4, -5], speed: 1.2, loop: true, steps: *roam}
  - {id: p14, start: [4, -1], speed: 1.5, loop: true, steps: *roam}
  - {id: p15, start: [4, 1.5], speed: 1.2, loop: true, steps: *roam}
  - {id: p16, start: [4, 5], speed: 1.0, kind: wheelchair, loop: true, steps: *roam}
  - {id: p17, start: [8, -5], speed: 1.3, loop: true, steps: *roam}
  - {id: p18, start: [8, -1], speed: 1.0, loop: true, steps: *roam}
  - {id: p19, start: [8, 1.5], speed: 1.3, loop: true, steps: *roam}
  - {id: p20, start: [3, 7.3], yaw: -1.57, kind: seated}
furniture:
  - {kind: pillar, at: [-2.5, 0]}
  - {kind: pillar, at: [2.5, 0]}
  - {kind: sofa, at: [0, 7.5], yaw: -1.57}
  - {kind: plant, at: [-10.4, 7.4]}
  - {kind: bin, at: [10.5, -7.5]}
walls:
  - {start: [-11, -8], end: [11, -8]}
  - {start: [11, -8], end: [11, 8]}
  - {start: [11, 8], end: [-11, 8]}
  - {start: [-11, 8], end: [-11, -8]}
