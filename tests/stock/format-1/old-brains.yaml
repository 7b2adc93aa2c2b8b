# Release 1 saved this with its own stock brains, in the middle of a hunt and of a fight.
picket: 1
include: [stock:guard, stock:squad]
duration: 20
agents:
  - {name: guard, type: guard, team: watch, at: [0, 0], facing: 90, set: {guard.route: [[0, 0], [4, 0]]}}
  - {name: thief, team: thieves, at: [6, 0]}
  - {name: turret, type: turret, team: red, at: [108, 0]}
squads: [{name: s, team: blue, at: [102, 0], facing: 90, members: {attacker: 2, support: 1, healer: 1}}]
timeline: [{t: 1, agent: thief, place: [6, 60]}]
expect:
  - {holds: 'distance(self, [5.5, 0]) < 1.5 and guard.hunting', agent: guard, t: 2.05}
  - {holds: 'seen.level == high and distance(seen, [6, 0]) < 0.01', agent: guard, t: 2.05}
  - {holds: 'distance(seen, [108, 0]) < 0.01', agent: s.1, t: 2.05}
  - {event: action, agent: guard, action: search, phase: start, between: [2, 4]}
  - {event: death, agent: turret, after: 2}
