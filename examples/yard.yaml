picket: 1
duration: 14
level:
  grid: |
    ##############
    #......#.....#
    #......#.....#
    #......#.....#
    #............#
    ##############
sensors:
  eyes: {sense: vision, cones: [{fov: 90, range: 8, awareness: high, delay: 0.3}]}
  ears: {sense: hearing}
trees:
  sentry:
    selector:
      - name: chase
        when: threat.level >= high
        do: [{log: Halt!}, {move_to: threat.position}, wait_forever]
      - name: investigate
        when: threat.level >= low
        do: [{log: Who is there?}, {move_to: threat.position}, wait_forever]
      - name: patrol
        do: {patrol: [[1.5, 1.5], [5.5, 1.5]], pause: 1}
types:
  sentry: {sensors: [eyes, ears], tree: sentry}
agents:
  - {name: sentry, type: sentry, team: red, at: [1.5, 1.5]}
  - {name: thief, team: blue, at: [11.5, 2.5]}
timeline:
  - {t: 2, agent: thief, sound: {range: 20}}
expect:
  - {never: awareness, before: 1.9}
  - {event: log, text: Who is there?, between: [2, 2.2]}
  - {event: log, text: Halt!}
