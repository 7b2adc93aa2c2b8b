picket: 1
description: Take the jewel from the vault and get back out, past guards who see what is lit and hear what is loud.
include: [stock:guard]

game:
  title: Heist
  goal: Take the jewel and get back to the gate. Keep to the dark, and tread softly.
  can: [run, crouch, throw, use]
  prize: [35.5, 3]
  exit: [2.2, 17.6]
  run_pace: 1.8
  stone_noise: 13
  caught_within: 1.4
  floors:
    - {from: [0, 0], to: [10, 20], look: grass}
    - {from: [1, 9], to: [10, 11], look: stone}
    - {from: [10, 0], to: [27, 5], look: wood}
    - {from: [10, 5], to: [27, 15], look: marble}
    - {from: [11, 9], to: [27, 11], look: carpet}
    - {from: [31, 0], to: [40, 14], look: marble}
    - {from: [34, 2], to: [37, 11], look: carpet}
    - {from: [31, 14], to: [40, 20], look: wood}

level:
  ambient_light: 0.06
  grid: |
    ########################################
    #.........#..===...#.......#...#.......#
    #..................#...................#
    #..==..................................#
    #..=......#................#...#.=...=.#
    #.........####..######..####...#.......#
    #.........#................#...#.......#
    #....##...#................#...###...###
    #....##...#...#...##...#...#...#.......#
    #......................................#
    #......................................#
    #.........#...#...##...#...#...#.......#
    #..==.....#................#...#.==..=.#
    #.........#................#...#.......#
    #.........###..########..###...###..####
    #.....==..#.......#........#...#.......#
    #.................#..==................#
    #............==....................==..#
    #.........#..=.............#...#......=#
    ########################################
  lights:
    - {name: porch, at: [9.6, 2, 11.6], radius: 7.5, intensity: 1.2}
    - {name: library, at: [16.8, 2, 1.4], radius: 6.5, intensity: 1.2}
    - {name: hall_west, at: [16.8, 2, 13.6], radius: 7.5, intensity: 1.2}
    - {name: hall_east, at: [20.5, 2, 6.4], radius: 7.5, intensity: 1.2}
    - {name: kitchen, at: [24.5, 2, 18.6], radius: 6, intensity: 1.2}
    - {name: passage, at: [28.4, 2, 12.5], radius: 6.5, intensity: 1.2}
    - {name: vault, at: [33.5, 2, 1.4], radius: 7.5, intensity: 1.2}
    - {name: lobby, at: [38.6, 2, 10], radius: 7, intensity: 1.2}
  doors:
    - {name: library, from: [10.5, 2], to: [10.5, 4]}
    - {name: study, from: [27.5, 2], to: [27.5, 4]}
    - {name: vault, from: [31.5, 2], to: [31.5, 4]}
    - {name: pantry, from: [10.5, 16], to: [10.5, 18]}
    - {name: kitchen, from: [27.5, 16], to: [27.5, 18], open: true}
  obstacles:
    - {name: porch_crates, at: [5.6, 14], size: [1.2, 1.2], facing: 20, height: 2}
    - {name: hall_crates, at: [20.5, 11.4], size: [1.4, 0.9], height: 2}
  areas:
    - {name: steam, at: [23.5, 16.2], radius: 1.8, opacity: 0.6}
    - {name: bonfire_smoke, at: [7.6, 5.2], radius: 1.7, opacity: 0.6}

sensors:
  guard_eyes:
    sense: vision
    cooldown: 6
    cones:
      - {fov: 100, range: 6, awareness: medium, delay: 0.45, color: "#ffd27038"}
      - {fov: 56, range: 8, awareness: high, delay: 0.8, color: "#ff7a4540"}
      # At arm's length the dark hides nobody.
      - {fov: 150, range: 2.3, awareness: high, delay: 0.3, needs_light: 0, color: "#ff453a48"}

trees:
  guard_patrol:
    - succeed: {patrol: guard.route, speed: 1.4, pause: 1.2}
    - wait: 1

types:
  watchman: {base: guard, speed: 3.8, acceleration: 12, turn_rate: 240, light: {radius: 8, fov: 50, intensity: 1.2, on: false}}
  thief:
    speed: 2.5
    turn_rate: 900
    signals:
      - {sense: vision, heights: [0.6, 1.2, 1.7]}
      - {sense: hearing, range_per_speed: 1.5, tag: footsteps}

agents:
  - {name: player, type: thief, team: thieves, at: [2.2, 17.6]}
  - {name: porter, type: watchman, team: watch, at: [8.6, 10], facing: 270}
  - name: warden
    type: watchman
    team: watch
    at: [35.5, 9.5]
    set: {guard.route: [[35.5, 5.5], [35.5, 10], [35.5, 13.3], [34.5, 16.5], [35.5, 13.3], [35.5, 10]]}
  - name: steward
    type: watchman
    team: watch
    at: [12.6, 12.8]
    facing: 90
    set: {guard.route: [[12.6, 12.8], [25.2, 12.8], [25.2, 10], [12.6, 10]]}
  - name: librarian
    type: watchman
    team: watch
    at: [23, 7]
    facing: 270
    set: {guard.route: [[23, 7], [15, 7], [15, 3.9], [23, 3.9]]}
  - name: sergeant
    type: watchman
    team: watch
    at: [29.5, 5]
    facing: 180
    set: {guard.route: [[29.5, 5], [29.5, 17], [20.5, 17.9], [29.5, 17]]}
