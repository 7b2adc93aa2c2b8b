# The squad's brain. Edit it while the game runs, and it is reloaded.
picket: 1
types:
  watchman: {speed: 2, turn_rate: 360, opens_doors: true, tree: watchman}
trees:
  watchman:
    selector:
      - when: threat.level >= high
        do: {challenge: threat.position}  # a method of guard.gd
      - do: follow_slot
