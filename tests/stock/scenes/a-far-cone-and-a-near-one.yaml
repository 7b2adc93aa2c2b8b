# Far off a guard recognises only what is straight ahead. Close by he notices what is well to the side.
picket: 1
include: [stock:guard]
duration: 2
types: {watcher: {base: guard, tree: [wait_forever]}}
agents:
  - {name: g, type: watcher, team: watch, at: [0, 0], facing: 90}
  - {name: ahead, team: thieves, at: [11, 2]}
  - {name: beside, team: thieves, at: [1.5, 4]}
  - {name: far_beside, team: thieves, at: [3, -8]}
expect:
  - {event: awareness, target: ahead, to: high}
  - {event: awareness, target: beside, to: medium}
  - {never: awareness, target: far_beside}
