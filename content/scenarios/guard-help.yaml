picket: 1
description: A servant calls for help. The guard in earshot comes, although neither has sensed an enemy.
include: [stock:guard]
duration: 6
trees:
  frightened: [{wait: 1}, {call_for_help: 12}, wait_forever]
agents:
  - {name: servant, team: red, at: [0, 0], tree: frightened}
  - {name: near, type: guard, team: red, at: [10, 0]}
  - {name: far, type: guard, team: red, at: [-14, 0]}
expect:
  - {event: awareness, agent: near, target: servant, sense: report, text: help, between: [1, 1.1]}
  - {holds: "distance(self, target) < 2", agent: near, target: servant, t: 5}
  - {never: awareness, agent: far}
