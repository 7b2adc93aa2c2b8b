# A guard who is hit from behind needs over half a second to turn about.
picket: 1
include: [stock:guard]
duration: 3
agents:
  - {name: g, type: guard, team: watch, at: [0, 0], facing: 0}
  - {name: t, team: thieves, at: [0, 9]}
timeline: [{t: 1, agent: g, damage: 5, by: t}]
expect:
  - {always: abs(self.facing - 180) > 85, agent: g, before: 1.3}
  - {holds: abs(self.facing - 180) < 5, agent: g, t: 2.5}
  - {event: log, text: Stop right there!}
