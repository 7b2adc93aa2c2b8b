# The source of version-1.pack, version-1.save and version-1.rec, which write-files.sh made from it. Every later
# release must open all four as they are. The upper rooms and the lower one are out of each other's sight and hearing.
picket: 1
include: [stock:squad]
duration: 8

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
    #................#...#
    #.......=........#...#
    #.......=........#...#
    #.......=........#...#
    #................#...#
    ######################
  doors: [{name: gate, from: [10.5, 3], to: [10.5, 4], open: false}]
  lights: [{name: lamp, at: [3, 6], radius: 4}]
  connections: [{name: vent, from: [16.2, 9.5], to: [18.8, 9.5], one_way: true, cost: 6}]

points: {store: [19.5, 12.5]}
routes: {round: [[2, 1.5], [8, 1.5]]}
relations: [{teams: [grey, red], relation: neutral}]

manifest:
  inputs: [{name: out_of_ammo, type: bool}]
  actions: [{name: reload}]
stand_ins:
  reload: {seconds: 2}

sensors:
  eyes: {sense: vision, cones: [{fov: 90, range: 12, awareness: high, delay: 0.5}]}
  ears: {sense: hearing}

boards:
  memory: {keys: {alarm: false, post: [1, 0, 1]}}
  tally: {scope: world, keys: {rounds: 0}}

formations:
  pair: {shape: line, per_row: 2, offset: [0, -1]}

cover:
  low_wall: {range: 6, where: hidden and can_fire}

trees:
  watch:
    selector:
      - {when: awareness == high, do: [{set: {memory.alarm: true}}, {move_to: threat.position}]}
      - {when: awareness >= low, do: {wait: 5}}
      - do: wait_forever
  restock: [{wait_until: out_of_ammo}, reload, {set: {tally.rounds: tally.rounds + 30}}, {log: Loaded}, wait_forever]
  fight: [{wait_until: exists(threat)}, {take_cover: low_wall, hide: 20}]
  errand: [{wait: 3}, {move_to: store}, {log: Arrived}, wait_forever]

agents:
  - name: g
    at: [6.5, 3.5]
    facing: 90
    team: red
    sensors: [eyes, ears]
    tree: watch
    reports: {range: 15, delay: 2, at_least: high}
  - {name: mate, at: [2.5, 5.5], team: red, tree: restock}
  - {name: thief, at: [13.5, 3.5], team: blue}
  - {name: player, type: player, at: [17, 4], team: blue}
  - {name: rifleman, at: [6.5, 9.5], team: green, sensors: [unit_eyes], tree: fight}
  - {name: gun, type: turret, at: [14.5, 11.5], team: black}
  - {name: runner, at: [12.5, 9.5], team: black, tree: errand}

squads:
  - {name: blue, leader: player, members: {healer: 1, attacker: 1}}
  - {name: round, team: grey, at: [2, 1.5], facing: 90, formation: pair, members: {player: 2}, patrol: round}

timeline:
  - {t: 1, agent: thief, sound: {range: 10, tag: step}}
  - {t: 2, light: lamp, on: false}
  - {t: 3, door: gate, open: true}
  - {t: 3, agent: mate, set: {out_of_ammo: true}}
  - {t: 3.2, agent: player, damage: 30}

# The save is taken at 4 s, with each of these under way.
expect:
  - {event: awareness, agent: mate, sense: report, to: high, between: [5.4, 5.8]}
  - {event: log, agent: mate, text: Loaded, between: [5, 5.1], count: 1}
  - {holds: tally.rounds == 30}
  - {event: connection, agent: runner, name: vent, after: 4}
  - {event: log, agent: runner, text: Arrived}
  - {holds: self.health == 100, agent: player}
  - {holds: in_cover, agent: rifleman, t: 5}
