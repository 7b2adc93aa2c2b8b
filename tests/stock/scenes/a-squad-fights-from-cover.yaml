# Four take cover and take turns; one flanks while the others fire; one who is hurt falls back.
picket: 1
include: [stock:squad]
duration: 16
level:
  grid: |
    ####################
    #..................#
    #..................#
    #.......=..........#
    #.......=..........#
    #.......=..........#
    #.......=..........#
    #.......=..........#
    #.......=..........#
    #.......=..........#
    #.......=..........#
    #..................#
    #..................#
    ####################
agents: [{name: foe, team: red, at: [14, 7], health: 10000}]
squads: [{name: s, team: blue, at: [6.5, 7], facing: 90, members: {attacker: 4}}]
timeline: [{t: 13, agent: s.4, damage: 120, by: foe}]
expect:
  - {holds: in_cover, agent: s.1, t: 2.5}
  - {holds: in_cover, agent: s.4, t: 2.5}
  - {event: token, name: unit_turn, count: 3, before: 2.9}
  - {event: log, tag: unit_contact, count: 1, before: 1}
  - {event: log, tag: unit_flank}
  - {event: log, tag: unit_suppress}
  - {event: choice, agent: s.4, action: fall back, between: [13, 13.2]}
  - {event: hit, agent: foe, at_least: 40}
