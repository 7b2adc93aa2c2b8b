# A cart crawls across the only gateway. The walker waits for it instead of giving up, and never touches it.
picket: 1
duration: 9
level:
  grid: |
    ##############
    #.....#......#
    #.....#......#
    #............#
    #.....#......#
    #.....#......#
    #.....#......#
    ##############
  obstacles: [{name: cart, at: [7.6, 3], size: [1, 1.5]}]
agents: [{name: a, at: [2, 3.5], tree: [{wait: 0.5}, {move_to: [11, 3.5]}, {log: arrived}, wait_forever]}]
timeline:
  - {t: 0.2, obstacle: cart, place: [7.6, 3.12]}
  - {t: 0.4, obstacle: cart, place: [7.6, 3.24]}
  - {t: 0.6, obstacle: cart, place: [7.6, 3.36]}
  - {t: 0.8, obstacle: cart, place: [7.6, 3.48]}
  - {t: 1, obstacle: cart, place: [7.6, 3.6]}
  - {t: 1.2, obstacle: cart, place: [7.6, 3.72]}
  - {t: 1.4, obstacle: cart, place: [7.6, 3.84]}
  - {t: 1.6, obstacle: cart, place: [7.6, 3.96]}
  - {t: 1.8, obstacle: cart, place: [7.6, 4.08]}
  - {t: 2, obstacle: cart, place: [7.6, 4.2]}
  - {t: 2.2, obstacle: cart, place: [7.6, 4.32]}
  - {t: 2.4, obstacle: cart, place: [7.6, 4.44]}
  - {t: 2.6, obstacle: cart, place: [7.6, 4.56]}
  - {t: 2.8, obstacle: cart, place: [7.6, 4.68]}
  - {t: 3, obstacle: cart, place: [7.6, 4.8]}
  - {t: 3.2, obstacle: cart, place: [7.6, 4.92]}
  - {t: 3.4, obstacle: cart, place: [7.6, 5.04]}
  - {t: 3.6, obstacle: cart, place: [7.6, 5.16]}
  - {t: 3.8, obstacle: cart, place: [7.6, 5.28]}
  - {t: 4, obstacle: cart, place: [7.6, 5.4]}
expect:
  - {always: self.position.x < 6.72, agent: a, before: 2}
  - {event: log, text: arrived, between: [3, 7]}
  - {event: obstacle, name: cart}
