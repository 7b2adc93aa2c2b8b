# A door that a friend has opened is left alone.
picket: 1
include: [stock:guard]
duration: 15
level:
  grid: |
    ##############
    #......#.....#
    #............#
    #............#
    #......#.....#
    ##############
  doors: [{name: door, from: [7.5, 2], to: [7.5, 4]}]
agents:
  - {name: g, type: guard, team: watch, at: [1.5, 3], facing: 90}
  - {name: mate, type: guard, team: watch, at: [5, 2], set: {guard.route: [[11, 1.5]]}}
expect:
  - {event: door, agent: mate, count: 1}
  - {never: log}
