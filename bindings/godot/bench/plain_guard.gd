extends Node3D
## A guard as Godot's own nodes make one: it patrols with avoidance, and looks ten times a second.

const SPEED := 1.5
const LOOK_FRAMES := 6
const SIGHT := 12.0
const HALF_FOV_COSINE := 0.5

var route: PackedVector3Array
var intruders: Array[Node3D]
var sightings := 0

var _agent := NavigationAgent3D.new()
var _stop := 0
var _frame := 0
var _ray := PhysicsRayQueryParameters3D.new()
var _character: CharacterBody3D


func _ready() -> void:
	_character = self as Node as CharacterBody3D
	_frame = get_index()
	_agent.avoidance_enabled = true
	_agent.radius = 0.4
	_agent.neighbor_distance = 3.0
	_agent.max_speed = SPEED
	_agent.path_height_offset = 0.5
	_agent.velocity_computed.connect(_move)
	_agent.target_position = route[0]
	_ray.collision_mask = 1
	add_child(_agent)


func _physics_process(_delta: float) -> void:
	if _agent.is_navigation_finished():
		_stop = (_stop + 1) % route.size()
		_agent.target_position = route[_stop]
	_agent.velocity = global_position.direction_to(_agent.get_next_path_position()) * SPEED
	_frame += 1
	if _frame % LOOK_FRAMES == 0:
		_look()


func _move(safe_velocity: Vector3) -> void:
	if safe_velocity.length_squared() > 0.01:
		rotation.y = atan2(-safe_velocity.x, -safe_velocity.z)
	if _character:
		_character.velocity = safe_velocity
		_character.move_and_slide()
	else:
		global_position += safe_velocity * get_physics_process_delta_time()


func _look() -> void:
	for intruder in intruders:
		var way := intruder.global_position - global_position
		if way.length() > SIGHT or way.normalized().dot(-global_basis.z) < HALF_FOV_COSINE:
			continue
		_ray.from = global_position + Vector3.UP * 1.6
		_ray.to = intruder.global_position + Vector3.UP * 1.2
		sightings += int(get_world_3d().direct_space_state.intersect_ray(_ray).is_empty())
