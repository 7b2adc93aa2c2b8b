# At half health a unit runs from a turret, firing, and is on the move while it is hit.
picket: 1
include: [stock:squad]
duration: 4
agents:
  - {name: u, type: attacker, team: blue, at: [0, 0], facing: 90, health: 110, max_health: 200}
  - {name: gun, type: turret, team: red, at: [6, 0], facing: 270}
expect:
  - {event: log, tag: unit_fall_back}
  - {holds: 'distance(self, [6, 0]) > 13', agent: u}
  - {event: hit, agent: gun, at_least: 5}
