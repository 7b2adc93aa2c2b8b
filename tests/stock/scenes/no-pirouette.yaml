# With `spins: false`, a second half turn the same way is slow. Without it, it is as quick as the first.
picket: 1
duration: 1
trees: {twirl: [{face: 170}, {face: 340}, wait_forever]}
agents:
  - {name: steady, at: [0, 0], turn_rate: 720, spins: false, tree: twirl}
  - {name: dancer, at: [5, 0], turn_rate: 720, tree: twirl}
expect:
  - {holds: self.facing > 185 and self.facing < 240, agent: steady}
  - {holds: self.facing == 340, agent: dancer}
