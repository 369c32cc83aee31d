# Someone notices the standing robot, walks up to it, raises a hand, stays, and leaves.
duration: 22
people:
  - id: walker
    start: [8, 3]
    speed: 1.1
    steps:
      - to: [6.5, 1]
      - {approach: robot, distance: 1.6, wait: 3}
      - {wait: 2, face: robot, hand: true}
      - {wait: 3, face: robot}
      - to: [8, -4]
walls:
  - {start: [-4, -6], end: [12, -6]}
  - {start: [12, -6], end: [12, 6]}
  - {start: [12, 6], end: [-4, 6]}
  - {start: [-4, 6], end: [-4, -6]}
