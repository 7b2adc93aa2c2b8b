picket: 1
description: A guard's round ends at a wall. He spends his pause there looking back down the passage.
include: [stock:guard]
duration: 7

level:
  grid: |
    ###########
    #.........#
    #.........#
    ###########

agents:
  - {name: guard, type: guard, at: [2, 2], facing: 90, set: {guard.route: [[2, 2], [9, 2]]}}

expect:
  - label: He has turned his back on the wall before he sets off
    holds: distance(self, [9, 2]) < 0.15 and self.facing > 260 and self.facing < 280
    agent: guard
    t: 6.2
