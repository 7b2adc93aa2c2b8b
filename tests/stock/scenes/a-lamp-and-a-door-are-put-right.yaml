# A guard relights a lamp and shuts a door that he did not open.
picket: 1
include: [stock:guard]
duration: 30
level:
  ambient_light: 0
  grid: |
    ##############
    #......#.....#
    #............#
    #............#
    #......#.....#
    ##############
  doors: [{name: door, from: [7.5, 2], to: [7.5, 4]}]
  lights: [{name: lamp, at: [5.5, 2, 1.2]}]
agents: [{name: g, type: guard, team: watch, at: [1.5, 3], facing: 90}]
timeline:
  - {t: 1, light: lamp, on: false}
  - {t: 15, door: door, open: true}
expect:
  - {event: action, action: put_right, phase: success, count: 1, between: [2, 10]}
  - {event: door, agent: g, count: 1, between: [16, 25]}
  - {event: action, action: put_right, phase: success, count: 2}
