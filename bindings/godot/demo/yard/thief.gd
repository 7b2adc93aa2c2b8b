extends CharacterBody2D
## The player. With `-- --autoplay` on the command line, it strolls into the open.

const SPEED := 130.0

@export var stroll_to := Vector2.ZERO

var _autoplay := "--autoplay" in OS.get_cmdline_user_args()

@onready var _agent: PicketAgent2D = $PicketAgent2D


func _ready() -> void:
	if _autoplay:
		_agent.move_to(stroll_to)


func _physics_process(_delta: float) -> void:
	var keys := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	velocity = _agent.get_desired_velocity() if _autoplay else keys * SPEED
	move_and_slide()
