picket: 1
description: A guard's round meets a wall. He spends his pause there looking down the next passage.
include: [stock:guard]
duration: 12.5

level:
  grid: |
    ###########
    #.........#
    #.........#
    #######...#
    #######...#
    #######...#
    #######...#
    ###########

agents:
  - name: guard
    type: guard
    turn_rate: 240
    at: [2, 2]
    facing: 90
    set: {guard.route: [[2, 2], [9, 2], [9, 4]]}

expect:
  - label: He has turned from the wall before he sets off
    holds: distance(self, [9, 2]) < 0.15 and self.facing > 170 and self.facing < 190
    agent: guard
    t: 6.2
  - {label: He faces the way that he walks afterwards, holds: self.facing > 260 and self.facing < 290, agent: guard}
