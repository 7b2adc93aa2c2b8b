picket: 1
description: A guard who is taken out before his report is due warns nobody.
include: [stock:guard]
duration: 8
agents:
  - {name: guard, type: guard, team: red, at: [0, 0]}
  - {name: mate, type: guard, team: red, at: [0, 8], facing: 180}
  - {name: player, team: blue, at: [0, -6]}
timeline:
  - {t: 2, agent: guard, damage: 100}
expect:
  - {event: log, agent: guard, text: Stop right there!, before: 0.6}
  - {event: death, agent: guard}
  - {never: awareness, agent: mate}
  - {always: "distance(self, [0, 8]) < 0.1", agent: mate}
