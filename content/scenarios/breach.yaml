# Three ways into a hall. The captain has the key to the north gate. The runner makes for the south passage, but a
# barricade is pushed across it. Then the weak wall is blown, and he and the ogre, who fits nowhere else, go in through
# the breach under cover of smoke.
picket: 1
duration: 14

level:
  grid: |
    ##############################
    #............##..............#
    #............................#
    #............##..............#
    #............##..............#
    #............##..............#
    #............................#
    #............................#
    #............................#
    #............##..............#
    #............##..............#
    #............##..............#
    #............................#
    #............##..............#
    ##############################
  doors:
    - {name: gate, from: [14, 2], to: [14, 3], locked: true, keys: [captain], open_time: 1, closes_after: 2}
  obstacles:
    - {name: weak wall, at: [14, 7.5], size: [2, 3]}
    - {name: barricade, at: [17, 10], size: [0.8, 2.4], facing: 30, height: 1.2}
    - {name: well, at: [8, 7.5], radius: 1, height: 1}
  areas:
    - {name: smoke, at: [16, 7.5], radius: 3, opacity: 0.9, on: false}
    - {name: mud, outline: [[5, 9.8], [10, 9.5], [10.5, 12], [7.5, 11.3], [5.5, 12.5]], cost: 4, speed: 0.5}

sensors:
  eyes: {cones: [{fov: 30, range: 16, awareness: high}]}

boards:
  orders: {scope: agent, keys: {goal: [0, 0, 0]}}

trees:
  go_in:
    - {retry: forever, do: {selector: [{do: {move_to: orders.goal}}, {do: [{wait: 0.5}, fail]}]}}
    - {log: inside}
    - wait_forever

types:
  soldier: {tree: go_in, opens_doors: true}
  captain: {base: soldier}
  ogre: {base: soldier, radius: 1, speed: 2.5, area_costs: {mud: 1}}

agents:
  - {name: captain, type: captain, team: red, at: [3, 3], set: {orders.goal: [22, 0, 2]}}
  - {name: runner, type: soldier, team: red, at: [3, 11], set: {orders.goal: [22, 0, 11.5]}}
  - {name: ogre, type: ogre, team: red, at: [3, 7], set: {orders.goal: [22, 0, 7]}}
  - {name: sentry, team: blue, at: [27.5, 7.5], facing: 270, sensors: [eyes]}

timeline:
  - {t: 2, obstacle: barricade, place: [15.5, 12.5], face: 0}
  - {t: 6, obstacle: weak wall, on: false}
  - {t: 6, area: smoke, on: true}

expect:
  - {label: only the captain opens the gate, event: door, name: gate, agent: captain, count: 1}
  - {never: door, agent: runner}
  - {label: the barricade keeps the runner out, agent: runner, always: self.position.x < 15, before: 6}
  - {label: the ogre fits only the breach, agent: ogre, always: self.position.x < 13, before: 6}
  - {label: smoke hides the breach, agent: sentry, target: ogre, always: not target.in_sight, between: [6, 7.5]}
  - {event: awareness, agent: sentry, target: ogre}
  - {event: log, text: inside, count: 3}
