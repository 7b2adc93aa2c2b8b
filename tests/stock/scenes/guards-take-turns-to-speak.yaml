# Three guards hear the same two noises. One of them speaks each time, and the line changes.
picket: 1
include: [stock:guard]
duration: 20
agents:
  - {name: a, type: guard, team: watch, at: [6, 0]}
  - {name: b, type: guard, team: watch, at: [0, 6]}
  - {name: c, type: guard, team: watch, at: [-6, 0]}
timeline:
  - {t: 1, at: [0, 0], sound: {range: 13}}
  - {t: 18, at: [0, 0], sound: {range: 13}}
expect:
  - {event: log, tag: guard_challenge, count: 1, before: 17}
  - {event: log, tag: guard_challenge, count: 1, after: 18}
  - {event: log, text: Who's there?, count: 1}
