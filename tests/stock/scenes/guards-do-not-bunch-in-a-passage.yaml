# Five guards corner a thief in a passage. Two close in, and the others keep their distance.
picket: 1
include: [stock:guard]
duration: 8
level:
  grid: |
    ####################
    #..................#
    #..................#
    ####################
agents:
  - {name: t, team: thieves, at: [1.5, 2]}
  - {name: a, type: guard, team: watch, at: [7, 1.5], facing: 270}
  - {name: b, type: guard, team: watch, at: [7, 2.5], facing: 270}
  - {name: c, type: guard, team: watch, at: [9, 1.5], facing: 270}
  - {name: d, type: guard, team: watch, at: [10, 2.5], facing: 270}
  - {name: e, type: guard, team: watch, at: [11, 1.5], facing: 270}
expect:
  - {holds: self.position.x < 3, agent: a}
  - {holds: 'self.position.x > 4 and distance(self, target) > 1.5', agent: c, target: d}
  - {holds: 'self.position.x > 4 and distance(self, target) > 1.5', agent: d, target: e}
  - {holds: 'self.position.x > 4 and distance(self, target) > 1.5', agent: e, target: c}
