# The guard of the studio's tests, which must not change whenever the stock guard is tuned.
sensors:
  eyes:
    cooldown: 6
    cones:
      - {fov: 93, range: 5, awareness: medium, delay: 0.5}
      - {fov: 60, range: 7, awareness: high, delay: 0.3}
boards:
  guard: {keys: {post: {type: position}}}
types:
  guard: {sensors: [eyes], tree: guard, reports: {range: 15, delay: 2}}
trees:
  guard:
    selector:
      - {when: not exists(guard.post), do: {set: {guard.post: self.position}}}
      - name: chase
        when: seen.level >= high and seen.age < 0.5
        do:
          - log: Halt!
          - {while: true, do: [{succeed: {move_to: seen.position, within: 1}}, {face: seen.position}, {wait: 0.2}]}
      - name: look round
        when: threat.level >= medium
        do: {while: true, do: [{wait: 0.6}, {face: self.facing + 90}]}
      - name: keep post
        do: [{succeed: {move_to: guard.post}}, wait_forever]
