# A small scenario that keeps every part of Picket busy within its first two seconds. full_game.c registers what it
# names of the host's.
picket: 1
include: [stock:guard, stock:squad]
step_rate: 10
duration: 3
level:
  ambient_light: 0.4
  grid: |
    ##################
    #.......#........#
    #..==...#........#
    #............##..#
    #.......#....##..#
    #.......#........#
    ####.####....=...#
    #.......#........#
    ##################
  doors: [{name: gate, from: [8.5, 3], to: [8.5, 4], open: true}, {from: [4, 6.5], to: [5, 6.5]}]
  lights: [{name: torch, at: [11, 2.2, 2], radius: 6}]
  connections: [{name: hatch, from: [7.2, 7.5], to: [9.8, 7.5], cost: 3}]
points: {well: [2, 4]}
routes: {round: [[2, 7.5], [11, 7]]}
relations: [{teams: [watch, red], relation: friendly}]
sensors:
  ears: {sense: hearing, handler: on_link, max_links: 2, detects: all}
boards:
  memory: {keys: {visits: 0, alarm: false, spot: {type: position}, who: {type: agent}, lead: {type: link}}}
  orders: {scope: squad, keys: {wave: 0}}
  base: {scope: world, keys: {alert: 0}}
tokens: {floor: {scope: world}}
spots: [{tag: stool, at: [6, 5], facing: 90}]
barks: {chat: {lines: [Well?, Indeed.], cooldown: 0.3}}
formations:
  ring: {shape: circle, radius: 1}
  file: {shape: rule, rule: file}
cover:
  low: {range: 4, where: hidden, considerations: [{input: walk, curve: {shape: bell}}]}
trees:
  visit:
    parameters: {spot: position, stay: 0.2}
    do: [move_to: spot, wait: stay]
  busybody:
    parallel:
      - {repeat: forever, do: [{set: {memory.visits: memory.visits + 1, base.alert: base.alert + 1}}, {wait: 0.3}]}
      - {retry: forever, do: {cooldown: 0.2, do: {timeout: 0.4, do: {invert: {wait_while: time > 0}}}}}
      - while: true
        do: {succeed: {random: [{tree: visit, spot: well}, {make_sound: 9, tag: cough}, {call_for_help: 9}]}}
      - {while: true, do: {succeed: [{set: {memory.lead: heard, memory.spot: heard.position}}, {wait: 0.2}]}}
      - states:
          talking:
            do: {with: floor, do: {finally: [{bark: chat}, {wait: 0.2}], do: wait_forever}}
            transitions: [{on: hush, to: sitting}]
          sitting:
            do: {succeed: {timeout: 0.5, do: {use: stool, do: {uninterruptible: {wait: 0.3}}}}}
            transitions: [{on: success, to: talking}]
  hosted:
    parallel:
      - drill
      - {twice: [{wave: 2}, {wait: 0.1}]}
      - {together: [{work: 3}, {wait_until: lucky}]}
      - puppet
      - {utility: chores}
  lurker: [{succeed: {take_cover: low, from: [6, 1.5], hide: 0.3, peek: 0.2, sneak: true}}, {search: well, radius: 3}]
  scout:
    - {set_sensor: guard_eyes, yaw: 20, cones: unit_eyes}
    - {parallel: [{look_at: well}, {patrol: round, pause: 0.1}]}
utility:
  chores:
    interval: 0.2
    actions:
      - name: greet
        for_each: allies
        considerations: [{input: 'distance(self, target)', curve: {keys: [[0, 1, 0, 0], [9, 0.1, 0, 0]]}}]
        do: [{set: {memory.who: target}}, {wait: 0.2}, fail]
      - {name: tend, for_each: everyone, weight: 0.3, methods: [{work: 2}, {perform: hum, seconds: 0.3}]}
agents:
  - {name: guard, type: guard, team: watch, at: [10.5, 1.5], facing: 180}
  - {name: scout, type: guard, tree: scout, team: watch, at: [3, 7.5], turn_rate: 200, acceleration: 9}
  - {name: clerk, tree: hosted, team: watch, at: [16, 1.5], sensors: [ears], think_interval: 0.2}
  - {name: gossip, tree: busybody, team: blue, at: [6, 4.5], sensors: [ears], signals: [{sense: hearing, range: 5}]}
  - {name: lurker, tree: lurker, team: blue, at: [2, 4.5], sensors: [guard_eyes]}
  - {name: player, type: player, team: blue, at: [6.5, 3.5], facing: 90}
squads:
  - {name: blue, leader: player, formation: file, members: {support: 1, healer: 1}}
  - {name: red, team: red, at: [15.8, 6.5], formation: ring, members: {attacker: 1}, patrol: [[10, 5], [16, 5.5]]}
timeline:
  - {t: 0.1, agent: player, move_to: [11, 3.5]}
  - {t: 0.2, at: [2, 2], sound: {range: 20, tag: stone}}
  - {t: 0.3, agent: player, damage: 40, by: red.1}
  - {t: 0.4, event: hush}
  - {t: 0.5, squad: blue, fire_at: [15, 6], seconds: 1}
  - {t: 0.7, squad: blue, set: {orders.wave: 1}}
  - {t: 0.9, light: torch, on: false}
  - {t: 1.2, squad: red, track: player}
  - {t: 1.4, door: gate, open: false}
  - {t: 1.6, agent: gossip, join: blue}
  - {t: 1.8, agent: player, remove: true}
expect:
  - {event: duty, duty: heal, ward: player}
  - {event: awareness, agent: guard, sense: hearing}
  - {always: base.alert >= 0}
