# A fire-at order makes a point everyone's target for 5 seconds, even one that nobody can see. The healer that is
# needed keeps healing.
picket: 1
include: [stock:squad]
duration: 8

formations:
  ring: {shape: circle, per_ring: 4, angle: 45}

agents:
  - {name: player, type: player, at: [0, 0], facing: 90, team: blue}
  - {name: turret, type: turret, at: [22, 0], facing: 270, team: red}

squads:
  - {name: blue, leader: player, formation: ring, members: {attacker: 2, support: 1, healer: 1}}

timeline:
  - {t: 0, agent: player, damage: 80}
  - {t: 1, squad: blue, fire_at: [22, 0]}

expect:
  - {never: shot, before: 1}
  - {event: shot, agent: blue.1, count: 10}
  - {never: shot, agent: blue.4}
  - {winner: blue}
