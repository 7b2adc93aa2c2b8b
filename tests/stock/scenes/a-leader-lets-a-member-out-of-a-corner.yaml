# A leader comes up a gap along the wall, and a member stands in the corner at its end.
picket: 1
duration: 5
level:
  grid: |
    ##########
    #........#
    #.=......#
    #.=......#
    #.=......#
    #........#
    ##########
agents:
  - {name: p, team: blue, at: [1.6, 2.1], speed: 4.5, acceleration: 8}
  - {name: m, team: blue, at: [1.4, 1.4], speed: 6, acceleration: 8, tree: [wait_forever]}
squads: [{name: s, leader: p}]
timeline: [{t: 0, agent: m, join: s}, {t: 0.1, agent: p, move_to: [8, 1.5]}]
expect:
  - {holds: self.position.x > 5, agent: p, t: 3}
  - {never: stuck}
