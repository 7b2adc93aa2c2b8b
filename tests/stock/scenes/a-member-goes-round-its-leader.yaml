# A leader stands at the mouth of a passage, and a member is between him and the wall.
picket: 1
duration: 6
level:
  grid: |
    ##############
    #.....########
    #.....########
    #............#
    #............#
    #.....########
    ##############
agents:
  - {name: p, team: blue, at: [4, 3.5]}
  - {name: m, team: blue, at: [5.6, 2], speed: 4.5, acceleration: 8, tree: [{wait: 1}, {move_to: [12, 4]}, wait_forever]}
squads: [{name: s, leader: p}]
timeline: [{t: 0, agent: m, join: s}, {t: 0, agent: p, move_to: [5.5, 3.5]}]
expect:
  - {holds: self.position.x > 11, agent: m}
  - {never: stuck}
