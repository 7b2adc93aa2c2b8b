# A crate lands on the seat that `a` is walking to, so he takes the other. One then lands on that, and he gets up.
picket: 1
duration: 9
level:
  grid: |
    ##############
    #............#
    #............#
    #............#
    #............#
    ##############
  obstacles:
    - {name: first, at: [8, 2], size: [1.5, 1.5], on: false}
    - {name: second, at: [11, 3.5], size: [1, 1], on: false}
spots: [{tag: seat, at: [8, 2]}, {tag: seat, at: [11, 3.5]}]
agents:
  - name: a
    at: [2, 2]
    tree:
      - fallback: [{use: seat, do: {finally: {perform: rise, seconds: 0.5}, do: {perform: sit, seconds: 60}}}, {log: lost it}]
      - wait_forever
timeline:
  - {t: 0.5, obstacle: first, on: true}
  - {t: 6, obstacle: second, on: true}
expect:
  - {event: spot, between: [0.5, 0.6], count: 2}
  - {holds: 'distance(self, [11, 3.5]) < 0.1', agent: a, t: 5.9}
  - {event: action, action: sit, phase: abort, between: [6, 6.1]}
  - {event: log, text: lost it, between: [6.5, 6.6]}
