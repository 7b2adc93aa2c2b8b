# At 2.5 s one agent is between two corners, one is on a connection, one is on a patrol, and two are passing each other.
picket: 1
duration: 9
level:
  grid: |
    ####################
    #....#.......#.....#
    #....#.......#.....#
    #....#.......#.....#
    #............#.....#
    #............#.....#
    #............#.....#
    #............#.....#
    ####################
  connections: [{from: [12, 2], to: [15, 2]}]
agents:
  - {name: walker, at: [2, 2], speed: 1.5, tree: [{move_to: [7, 1.5]}, wait_forever]}
  - {name: jumper, at: [9, 2], speed: 2, tree: [{move_to: [18, 6]}, wait_forever]}
  - {name: guard, at: [15, 4], speed: 1, tree: {patrol: [[15, 4], [15, 7.5], [17, 7.5]]}}
  - {name: east, at: [2, 7], speed: 2}
  - {name: west, at: [12, 7], speed: 2}
timeline:
  - {t: 0, agent: east, move_to: [12, 7]}
  - {t: 0, agent: west, move_to: [2, 7]}
expect:
  - {always: self.speed > 1.4, agent: walker, between: [2.55, 4]}
  - {holds: "distance(self, [7, 1.5]) < 0.11", agent: walker}
  - {holds: "distance(self, [18, 6]) < 0.11", agent: jumper}
  - {holds: "distance(self, [15, 7.5]) < 0.3", agent: guard, t: 3.4}
  - {holds: "distance(self, [12, 7]) < 0.03", agent: east}
  - {holds: "distance(self, [2, 7]) < 0.03", agent: west}
