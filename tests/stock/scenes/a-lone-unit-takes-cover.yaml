# A unit with no squad fights from cover too.
picket: 1
include: [stock:squad]
duration: 6
level:
  grid: |
    ..............
    ....=.........
    ....=.........
    ....=.........
    ..............
agents:
  - {name: u, type: attacker, team: blue, at: [2, 2.5], facing: 90}
  - {name: foe, team: red, at: [10, 2.5], health: 1000}
expect:
  - {always: in_cover, agent: u, after: 1.5}
  - {event: hit, agent: foe, at_least: 4}
