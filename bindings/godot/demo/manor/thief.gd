extends CharacterBody3D
## The player. With `-- --autoplay` on the command line, Picket's paths steer it instead of the keys.

const SPEED := 3.5
const REACH := 2.2
const PUSH := 2.0
const UPSTAIRS_LAYER := 2

## Where it goes when it plays itself, in turn.
@export var tour := PackedVector3Array()
## The floor plan of the house, whose upper storey is hidden while the thief is beneath it.
@export var house := Rect2()

var _autoplay := "--autoplay" in OS.get_cmdline_user_args()
var _stop := -1

@onready var _agent: PicketAgent3D = $PicketAgent3D
@onready var _camera: Camera3D = get_viewport().get_camera_3d()


func _physics_process(delta: float) -> void:
	var keys := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	var wanted := _follow_tour() if _autoplay else Vector3(keys.x, 0.0, keys.y) * SPEED
	velocity = Vector3(wanted.x, velocity.y, wanted.z) + get_gravity() * delta
	move_and_slide()
	for i in get_slide_collision_count():
		var crate := get_slide_collision(i).get_collider() as RigidBody3D
		if crate:
			crate.linear_velocity = wanted.normalized() * PUSH
	if Input.is_action_just_pressed(&"ui_accept"):
		_use_what_is_near()
	var is_inside := house.has_point(Vector2(position.x, position.z)) and position.y < 2.0
	_camera.set_cull_mask_value(UPSTAIRS_LAYER, not is_inside)


func _follow_tour() -> Vector3:
	if _agent.is_navigation_finished():
		_stop = (_stop + 1) % tour.size()
		_agent.opens_doors = true
		_agent.move_to(tour[_stop], 0.3)
	return _agent.get_desired_velocity()


func _use_what_is_near() -> void:
	for thing: Node3D in get_tree().get_nodes_in_group(&"usable"):
		if thing.global_position.distance_to(global_position) < REACH:
			var switch := &"open" if thing is PicketDoor3D else &"on"
			thing.set(switch, not thing.get(switch))
			_agent.make_sound(5.0)
