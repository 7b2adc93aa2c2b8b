# What format 2 added, all under way at 4 s, when the save is made.
picket: 1
duration: 12
level:
  ambient_light: 0.2
  grid: |
    ################
    #.......#......#
    #.......#......#
    #..............#
    #.......#......#
    #.......#......#
    #.......#......#
    ################
  doors: [{name: gate, from: [8.5, 3], to: [8.5, 4], locked: true, keys: [porter], open_time: 4, closes_after: 2}]
  obstacles: [{name: crate, at: [12, 1.5], size: [1, 1], height: 1}]
  areas: [{name: smoke, at: [12, 5.5], radius: 1, opacity: 0.5, on: false}]
tokens: {attack: {count: 1, scope: team}}
spots: [{tag: bench, at: [2, 6], facing: 90}]
types:
  porter:
    opens_doors: true
    light: {radius: 5}
    tree: [{move_to: [10.5, 3.5]}, {log: through}, wait_forever]
  gunner: {tree: [{with: attack, do: {perform: burst, seconds: 5}}, wait_forever]}
  idler:
    tree:
      start: resting
      states:
        resting:
          do: {use: bench, do: {finally: {perform: stand_up, seconds: 2}, do: wait_forever}}
          transitions: [{when: time > 3, to: alert}]
        alert: {do: [{log: up}, wait_forever]}
agents:
  - {name: porter, type: porter, team: red, at: [5.5, 3.5]}
  - {name: first, type: gunner, team: red, at: [1.5, 1.5]}
  - {name: second, type: gunner, team: red, at: [3.5, 1.5]}
  - {name: idler, type: idler, team: red, at: [3.5, 5.5]}
timeline:
  - {t: 1, obstacle: crate, place: [13, 2]}
  - {t: 2, area: smoke, on: true}
expect:
  - {event: door, name: gate, agent: porter, between: [4.1, 6]}
  - {event: log, text: through, between: [5, 8]}
  - {event: action, action: burst, phase: start, agent: second, between: [5, 5.2]}
  - {event: log, text: up, between: [5, 5.2]}
