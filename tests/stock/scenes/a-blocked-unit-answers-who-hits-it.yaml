# With a friend between it and the nearest enemy, a turret fires at the one who is hitting it.
picket: 1
include: [stock:squad]
duration: 3
agents:
  - {name: gun, type: turret, team: blue, at: [0, 0], facing: 90}
  - {name: friend, team: blue, at: [2, 0]}
  - {name: near, team: red, at: [4, 0]}
  - {name: far, team: red, at: [0, 9], tree: {shoot: [0, 0]}}
expect:
  - {event: hit, agent: far, by: gun, at_least: 3}
  - {never: hit, agent: near}
