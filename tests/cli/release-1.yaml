# release-1.rec is this scenario as release 1 recorded it. Every later release must read that file as it is.
picket: 1
include: [stock:squad]
duration: 4
level:
  grid: |
    ######################
    #.........#..........#
    #.........#..........#
    #....................#
    #.........#..........#
    #.........#..........#
    #.........#..........#
    #.........#..........#
    ######################
  doors: [{name: gate, from: [10.5, 3], to: [10.5, 4], open: false}]
sensors:
  eyes: {sense: vision, cones: [{fov: 90, range: 12, awareness: high, delay: 0.5}]}
  ears: {sense: hearing}
boards:
  memory: {keys: {alarm: false, post: [1,0,1]}}
trees:
  watch:
    selector:
      - {when: awareness == high, do: [{set: {memory.alarm: true}}, {move_to: threat.position}]}
      - {when: awareness >= low, do: {wait: 5}}
      - do: wait_forever
agents:
  - {name: g, at: [6.5, 3.5], facing: 90, team: red, sensors: [eyes, ears], tree: watch}
  - {name: thief, at: [13.5, 3.5], team: blue}
  - {name: player, type: player, at: [17, 4], team: blue}
squads:
  - {name: blue, leader: player, members: {healer: 1, attacker: 1}}
timeline:
  - {t: 1, agent: thief, sound: {range: 10, tag: step}}
  - {t: 3, door: gate, open: true}
  - {t: 3.2, agent: player, damage: 30}
