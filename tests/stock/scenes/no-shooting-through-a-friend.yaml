# A rifleman steps out from behind a friend before he fires.
picket: 1
include: [stock:squad]
duration: 4
agents:
  - {name: rifleman, type: attacker, team: blue, at: [0, 0], facing: 90}
  - {name: friend, team: blue, at: [3, 0]}
  - {name: foe, team: red, at: [8, 0], health: 1000}
expect:
  - {holds: 'not clear_shot([8, 0]) and clear_shot([8, 5]) and clear_shot([2, 0])', agent: rifleman, t: 0.02}
  - {never: shot, before: 0.3}
  - {holds: abs(self.position.z) > 0.8, agent: rifleman}
  - {event: hit, agent: foe, at_least: 3}
