# The nearest seat is walled in, and the next is inside a wall. He takes the third, and a passer-by does not move him.
picket: 1
duration: 12
level:
  grid: |
    ##############
    #.#..........#
    ###..#.......#
    #............#
    ##############
spots: [{tag: seat, at: [1.5, 1.5]}, {tag: seat, at: [5.5, 2.5]}, {tag: seat, at: [9, 2.5], facing: 90}]
agents:
  - {name: a, at: [3.5, 1.5], tree: {use: seat, do: {perform: sit, seconds: 60}}}
  - {name: b, at: [12, 2.5], tree: [{wait: 5}, {move_to: [7, 2.5]}, {log: past}, wait_forever]}
expect:
  - {event: spot, count: 1}
  - {event: log, text: past}
  - {always: 'distance(self, [9, 2.5]) < 0.2 and abs(self.facing - 90) < 1', agent: a, after: 4}
