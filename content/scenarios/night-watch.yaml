picket: 1
description: >-
  A thief slips into a keep at night. He throws a stone to draw the gate guard away, creeps through the dark, is seen
  under the lamp by the vault, and gets out by the postern, which he locks behind him. The watch searches and gives up.
include: [stock:guard]
duration: 60

level:
  ambient_light: 0.05
  grid: |
    ##############################
    #.......#............#.......#
    #.......#............#.......#
    #..==...#...##..##...#..###..#
    #.......#...##..##...#..###..#
    #....................#.......#
    #............................#
    #.......#....................#
    #.......#...##..##...#.......#
    #..##...#...##..##...#...==..#
    #..##................#.......#
    #....................#.......#
    #.......########..######..####
    #.......#....................#
    #.......#....................#
    ##############################
  lights:
    - {name: gate_lamp, at: [7, 2.2, 11], radius: 6}
    - {name: hall_lamp, at: [15, 2.2, 2], radius: 6}
    - {name: vault_lamp, at: [24.5, 2.2, 6.5], radius: 8}
  doors:
    - {name: postern, from: [24, 12.5], to: [26, 12.5], open: true}
    - {name: cellar, from: [16, 12.5], to: [18, 12.5], locked: true}

types:
  thief:
    speed: 2
    signals:
      - {sense: vision, heights: [0.6, 1.2, 1.7]}
      - {sense: hearing, range_per_speed: 1, tag: footsteps}

agents:
  - {name: gatekeeper, type: guard, team: watch, at: [6.5, 8], facing: 180}
  - name: roundsman
    type: guard
    team: watch
    at: [19.5, 6]
    facing: 0
    set: {guard.route: [[19.5, 6], [19.5, 1.8], [10.5, 1.8], [10.5, 6]]}
  - {name: warden, type: guard, team: watch, at: [28, 6.5], facing: 270}
  - {name: thief, type: thief, team: thieves, at: [1.8, 14], facing: 90}

timeline:
  - {t: 1, at: [2, 2], sound: {range: 14, tag: stone}}
  - {t: 1.5, agent: thief, move_to: [19.8, 11]}
  - {t: 19, agent: thief, move_to: [24, 7]}
  - {t: 22, agent: thief, speed: 5}
  - {t: 22, agent: thief, move_to: [25, 14]}
  - {t: 23.3, door: postern, open: false, locked: true}
  - {t: 23.3, agent: thief, speed: 1.5}
  - {t: 23.3, agent: thief, move_to: [10, 14]}

expect:
  - {label: The stone draws the gatekeeper away, holds: "distance(self, [2, 2]) < 1.5", agent: gatekeeper, t: 5}
  - {label: Nobody sees the thief in the dark, never: awareness, target: thief, before: 20}
  - {event: awareness, agent: warden, target: thief, sense: vision, to: high, between: [20, 23]}
  - {event: awareness, agent: roundsman, target: thief, sense: report, to: high, between: [22, 25]}
  - {event: log, text: He's gone.}
  - {label: The warden is back at his post, holds: "awareness == none and distance(self, [28, 6.5]) < 0.3", agent: warden}
