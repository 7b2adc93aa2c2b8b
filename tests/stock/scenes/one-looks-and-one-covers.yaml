# Of two who hear a noise, the nearer goes to it. The third such noise starts a search.
picket: 1
include: [stock:guard]
duration: 45
agents:
  - {name: near, type: guard, team: watch, at: [6, 0]}
  - {name: far, type: guard, team: watch, at: [8, 2]}
timeline:
  - {t: 1, at: [0, 0], sound: {range: 14}}
  - {t: 16, at: [0, 0], sound: {range: 14}}
  - {t: 31, at: [0, 0], sound: {range: 14}}
expect:
  - {holds: 'distance(self, [0, 0]) < 1', agent: near, t: 5}
  - {always: 'distance(self, [0, 0]) > 2.5', agent: far, before: 15}
  - {event: log, agent: far, tag: guard_cover}
  - {event: log, text: Who's there?, count: 1, before: 15}
  - {never: action, action: search, before: 31}
  - {event: log, tag: guard_suspicion, count: 1, after: 31}
  - {event: action, action: search, phase: start, after: 31}
