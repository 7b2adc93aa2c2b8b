# A patrol stops to fight, and its leader waits for it. When the enemy slips round a corner, it hunts him down.
picket: 1
include: [stock:squad]
duration: 25
level:
  grid: |
    ##############################
    #............................#
    #............................#
    #............................#
    ##############..##############
    ##############..##############
    #.......######..##############
    #...............##############
    #...............##############
    ##############################
agents: [{name: foe, team: red, at: [15, 2.5], speed: 6, health: 200}]
squads: [{name: s, team: blue, at: [8, 2.5], facing: 90, members: {attacker: 2}, patrol: [[28, 2.5], [2, 2.5]]}]
timeline: [{t: 1, agent: foe, move_to: [2, 6.5]}]
expect:
  - {always: anchor.x < 12, agent: s.1, before: 4}
  - {event: log, tag: unit_search}
  - {event: death, agent: foe}
