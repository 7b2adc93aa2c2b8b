picket: 1
description: >-
  A player makes a noise and creeps away. The guard goes to where the noise was and never chases; his mate learns of
  that place two seconds later; both calm down and return.
include: [stock:guard]
duration: 25
level:
  grid: |
    ....................
    ....................
    .........#..........
    .........#..........
    .........#..........
    .........#..........
    .........###########
    ....................
    ....................
    ....................
agents:
  - {name: guard, type: guard, team: red, at: [6, 8], facing: 270}
  - {name: mate, type: guard, team: red, at: [1, 9], facing: 270}
  - {name: player, team: blue, at: [8, 1], speed: 4}
timeline:
  - {t: 1, agent: player, sound: {range: 30, tag: cough}}
  - {t: 1, agent: player, move_to: [19, 5]}
expect:
  - {event: awareness, agent: guard, sense: hearing, to: high, between: [1, 1.2]}
  - {label: He goes to the noise, holds: "distance(self, [8, 1]) < 1.5", agent: guard, t: 4}
  - {label: Sound alone starts no chase, never: log, text: Stop right there!}
  - {never: awareness, sense: vision}
  - {never: awareness, sense: report, before: 2.95}
  - {event: awareness, agent: mate, sense: report, to: high, between: [3, 3.2]}
  - {holds: "distance(told.position, [8, 1]) < 0.1", agent: mate, t: 3.5}
  - {always: awareness == none, agent: guard, after: 12}
  - {always: awareness == none, agent: mate, after: 12}
  - {holds: "distance(self, [6, 8]) < 0.3 and facing == 270", agent: guard}
  - {holds: "distance(self, [1, 9]) < 0.3", agent: mate}
