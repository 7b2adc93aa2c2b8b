picket: 1
description: >-
  A guard who patrols or keeps a post, looks at what he half notices, investigates, chases what he sees, searches where
  he lost it, and tells his mates. Give him a round with `set: {guard.route: [[x, z], ...]}`.

sensors:
  guard_eyes:
    sense: vision
    cooldown: 6
    cones:
      - {fov: 93, range: 5, awareness: medium, delay: 0.5, color: "#ffb00050"}
      - {fov: 60, range: 7, awareness: high, delay: 0.32, color: "#ff303050"}
      - {fov: 140, range: 2, awareness: low, offset: 180, color: "#40a0ff50"}
  guard_ears: {sense: hearing, cooldown: 6}

boards:
  guard:
    scope: agent
    keys:
      route: {type: route, description: His round. Without one he keeps his post.}
      post: {type: position, description: Where he returns to; at first where he stands.}
      post_facing: {type: number}
      lead: {type: position, description: The place that he is looking into.}
      known_until: {type: number, initial: -1, description: He has dealt with all that was sensed by this time.}
      busy: {type: bool, description: He has a lead to follow.}
      hunting: {type: bool, description: He will search round the lead.}

types:
  guard:
    sensors: [guard_eyes, guard_ears]
    reports: {range: 15, delay: 2, at_least: medium, cooldown: 6}
    tree: guard

trees:
  guard:
    selector:
      - name: take up his post
        when: not exists(guard.post)
        do: {set: {guard.post: self.position, guard.post_facing: self.facing}}
      - name: chase
        when: seen.level >= high and seen.age < 0.5
        do: {tree: guard_chase}
      # While he is busy, more of the same from the same place is not news.
      - name: take a lead
        when: >-
          latest_threat(medium).sensed_at > guard.known_until and
          (not guard.busy or distance(latest_threat(medium), guard.lead) > 2 or
          latest_threat(medium).sensed_at > guard.known_until + 4)
        do: {tree: guard_take_lead}
      - name: answer a call
        when: tagged('help').sensed_at > guard.known_until and not guard.busy
        do:
          - log: On my way!
          - set: {guard.busy: true, guard.lead: tagged('help').position, guard.known_until: tagged('help').sensed_at}
      - name: investigate
        when: guard.busy
        do: {tree: guard_investigate}
      - name: look
        when: latest_threat(low).sensed_at > guard.known_until
        do: {tree: guard_look}
      - name: patrol
        when: exists(guard.route)
        do: {tree: guard_patrol}
      - name: keep post
        do: {tree: guard_keep_post}

  guard_chase:
    - log: Stop right there!
    - {set_sensor: guard_eyes, delay_scale: 0.5}
    - set: {guard.busy: true, guard.hunting: true}
    - parallel:
        - {while: true, do: {set: {guard.lead: seen.position, guard.known_until: time}}}
        - {while: true, do: [{succeed: {move_to: seen.position, within: 0.5}}, {face: seen.position}, {wait: 0.2}]}

  guard_take_lead:
    - if: latest_threat(medium).sense == 'report'
      then:
        - {if: not guard.busy, then: {log: "On my way!"}}
        - set: {guard.hunting: guard.hunting or latest_threat(medium).level >= high}
      else: {if: not guard.busy, then: {log: "Who's there?"}}
    - set:
        guard.busy: true
        guard.lead: latest_threat(medium).position
        guard.known_until: latest_threat(medium).sensed_at

  guard_investigate:
    - succeed: {timeout: 30, do: {move_to: guard.lead, within: 0.5}}
    - if: guard.hunting
      then:
        - {succeed: {cooldown: 15, do: {log: He must be close.}}}
        - succeed: {timeout: 30, do: {search: guard.lead, speed: max_speed * 0.75}}
        - log: He's gone.
        - {set_sensor: guard_eyes, delay_scale: 1}
      else:
        - {repeat: 4, do: [{wait: 0.6}, {face: self.facing + 90}]}
        - log: Nothing here.
    - set: {guard.busy: false, guard.hunting: false, guard.known_until: time}

  guard_look:
    - log: Hm?
    - {while: true, do: [{face: latest_threat(low).arrived_from}, {wait: 0.2}]}

  guard_patrol:
    - succeed: {patrol: guard.route, speed: max_speed * 0.5, pause: 1}
    - wait: 1

  guard_keep_post:
    - succeed: {move_to: guard.post}
    - face: guard.post_facing
    - wait_forever
