picket: 1
description: What scenario.c and ScenarioTests.cs both play, with the stock guard, a squad and a game's own input and action.
include: [stock:guard]
level:
  grid: |
    ####################
    #........#.........#
    #........#.........#
    #..................#
    #........#.........#
    #........#....=....#
    #........#.........#
    #........#.........#
    ####################
formations:
  wedge: {shape: wedge, row_spacing: 1, column_spacing: 1}
utility:
  marcher:
    actions:
      - {name: march, weight: 0.5, do: follow_slot}
      - name: rest
        considerations: [{input: tiredness}]
        do: [{whistle: 6}, {wait: 0.5}]
types:
  marcher: {utility: marcher}
