# A player walks an escort into a turret's range. A support steps in front, a healer mends the damage, and when the
# turret is down everyone falls in again.
picket: 1
include: [stock:squad]
duration: 25

formations:
  ranks: {shape: line, per_row: 3, offset: [0, -2]}

agents:
  - {name: player, type: player, at: [0, 0], facing: 90, team: blue}
  - {name: turret, type: turret, at: [30, 3], facing: 270, team: red}

squads:
  - {name: blue, leader: player, formation: ranks, members: {attacker: 2, support: 2, healer: 2}}

timeline:
  - {t: 0.5, agent: player, move_to: [18, 0]}

expect:
  - {event: duty, duty: cover, ward: player}
  - {event: duty, duty: heal, ward: player}
  - {winner: blue}
  - {agent: player, holds: self.health == self.max_health}
  - {agent: blue.3, holds: in_slot}
