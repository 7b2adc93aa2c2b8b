# A healer who starts nearer to the enemy than its ward goes round to the far side.
picket: 1
include: [stock:squad]
duration: 3
agents:
  - {name: ward, team: blue, at: [0, 0], health: 100, max_health: 200}
  - {name: medic, type: healer, team: blue, at: [1.2, 0.8]}
  - {name: foe, team: red, at: [8, 0], health: 1000}
squads: [{name: s, leader: ward}]
timeline: [{t: 0, agent: medic, join: s}]
expect:
  - {holds: self.position.x < 0.3, agent: medic}
  - {holds: self.health > 125, agent: ward}
