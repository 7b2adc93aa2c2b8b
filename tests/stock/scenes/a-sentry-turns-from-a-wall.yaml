# One who is posted with his nose to a wall turns away. One who looks across a passage does not.
picket: 1
include: [stock:guard]
duration: 3
level:
  grid: |
    ############
    #..........#
    #..........#
    ############
agents:
  - {name: nose, type: guard, team: watch, at: [3, 1.5], facing: 0}
  - {name: across, type: guard, team: watch, at: [8, 2.5], facing: 0}
expect:
  - {holds: abs(self.facing - 180) < 110, agent: nose}
  - {holds: self.facing == 0, agent: across}
