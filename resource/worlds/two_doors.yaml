description: An empty lobby with two doors in the far wall. Nothing is in the way, so exaggeration is all there is.
start: [0, 0]
goals: [[8, 1.5], [8, -1.5]]
bounds: {x: [-1, 9], y: [-4, 4]}
facts:
  shortest_length: 8.139410  # the root of 8^2 + 1.5^2
  turns: 0
  observers_agree: true
  detour_pays: true
