# A guard finds a dead mate, once. He calls another, searches, and is wary afterwards.
picket: 1
include: [stock:guard]
duration: 50
agents:
  - {name: finder, type: guard, team: watch, at: [0, 0], facing: 90}
  - {name: victim, type: guard, team: watch, at: [6, 0], facing: 90}
  - {name: far, type: guard, team: watch, at: [-20, 0], facing: 270}
timeline: [{t: 1, agent: victim, damage: 1000}]
expect:
  - {event: log, agent: finder, tag: guard_body, count: 1}
  - {event: awareness, agent: far, sense: report, text: help, before: 3}
  - {event: action, agent: far, action: search, phase: start}
  - {never: log, text: Stop right there!}
  - {holds: not guard.hunting and guard.wary_until > time, agent: finder}
