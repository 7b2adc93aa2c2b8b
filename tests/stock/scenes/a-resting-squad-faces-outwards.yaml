# At rest each member looks away from the middle.
picket: 1
include: [stock:squad]
duration: 6
formations: {pair: {shape: slots, slots: [[-2, 0], [2, 0]]}}
squads: [{name: s, team: blue, at: [0, 0], facing: 0, formation: pair, members: {attacker: 2}}]
expect:
  - {holds: 'abs(self.facing - bearing(anchor, self)) < 1 and self.facing > 45', agent: s.1}
  - {holds: 'abs(self.facing - bearing(anchor, self)) < 1 and self.facing > 45', agent: s.2}
