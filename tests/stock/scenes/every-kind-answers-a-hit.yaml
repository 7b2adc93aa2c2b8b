# Each kind of unit turns on someone who hits it from out of sight, and fires back within a second.
picket: 1
include: [stock:squad]
duration: 2
agents:
  - {name: attacker, type: attacker, team: blue, at: [0, 0]}
  - {name: support, type: support, team: blue, at: [40, 0]}
  - {name: healer, type: healer, team: blue, at: [80, 0]}
  - {name: sniper, team: red, at: [40, 30], health: 1000}
timeline:
  - {t: 1, agent: attacker, damage: 5, by: sniper}
  - {t: 1, agent: support, damage: 5, by: sniper}
  - {t: 1, agent: healer, damage: 5, by: sniper}
expect:
  - {event: shot, agent: attacker}
  - {event: shot, agent: support}
  - {event: shot, agent: healer}
