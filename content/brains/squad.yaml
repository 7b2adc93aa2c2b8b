# A player and the units that fight beside or against one. Health, `shield`, `aim`, `aggressor`, `shoot` and `heal` are
# the sandbox's; a game that registers the same names can use this file as it is.
picket: 1

sensors:
  unit_eyes:
    sense: vision
    cones: [{fov: 360, range: 10, awareness: high, needs_light: 0, draw: false}]
  turret_eyes:
    sense: vision
    cones: [{fov: 360, range: 15, awareness: high, needs_light: 0, draw: false}]

duties:
  heal:
    helpers: healer
    need: 1 - ward.health / ward.max_health
  cover:
    helpers: support
    except: support
    # Anyone who has an aggressor, and the worst hurt first.
    need: exists(ward.aggressor) * (2 - ward.health / ward.max_health)

trees:
  fire_on_the_move:
    parallel: [follow_slot, shoot]

utility:
  attacker:
    back_off: 0
    actions:
      - name: shoot
        considerations: [{input: exists(aim)}]
        do: {tree: fire_on_the_move}
  support:
    back_off: 0
    actions:
      - name: cover
        considerations: [{input: exists(ward_for('cover'))}]
        do:
          parallel:
            - serve: cover
              at: towards(ward_for('cover'), ward_for('cover').aggressor, 2)
              within: 0.15 * (self.health < self.max_health)
            - shoot: either(aim, ward_for('cover').aggressor)
          until: any
      - name: shoot
        weight: 0.9
        considerations: [{input: exists(aim)}]
        do: {tree: fire_on_the_move}
  healer:
    actions:
      - name: heal
        considerations:
          - {input: need_for('heal'), curve: {keys: [[0, 0.2], [0.7, 1]]}}
        do:
          parallel:
            # A support keeps 2 m ahead of its ward. If that is its healer, coming nearer would drive it on and on.
            - {serve: heal, within: 0.7 + 0.45 * (ward_for('heal').shield > 0)}
            - heal: ward_for('heal')
          until: any
      - name: shoot
        weight: 0.1
        considerations: [{input: exists(aim)}]
        do: {tree: fire_on_the_move}

types:
  player: {speed: 6, radius: 0.4, health: 100, shot_interval: 0.2}
  attacker: {sensors: [unit_eyes], utility: attacker, speed: 6, radius: 0.4, health: 200, shot_interval: 0.5}
  support: {sensors: [unit_eyes], utility: support, speed: 6, radius: 0.4, health: 200, shot_interval: 0.5, shield: 0.5}
  healer: {sensors: [unit_eyes], utility: healer, speed: 6, radius: 0.4, health: 100, shot_interval: 0.5}
  turret: {sensors: [turret_eyes], utility: attacker, speed: 0, radius: 0.4, health: 250, shot_interval: 0.45}
