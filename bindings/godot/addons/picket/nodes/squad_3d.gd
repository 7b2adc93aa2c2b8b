@tool
@icon("../icons/squad_3d.svg")
class_name PicketSquad3D
extends PicketNode3D
## A group that moves in formation. Its members are the agents of the bodies under it.
##
## The node marks where the squad starts, and stays there.

## The leader has left or been replaced.
signal leader_changed(leader: PicketAgent)

## Such as the player's agent. Without one, the squad follows an unseen leader.
@export var leader: PicketAgent3D:
	set(value):
		leader = value
		_part.changed()
## Without one, the members stand in rows of three.
@export var formation: PicketFormation:
	set(value):
		formation = value
		_part.call(&"watch", formation)
## A round for the squad to patrol.
@export var route: PicketRoute3D:
	set(value):
		route = value
		_part.changed()
## A body with an agent, to spawn in formation when the squad is ready.
@export var member_scene: PackedScene:
	set(value):
		member_scene = value
		_part.changed()
@export_range(0, 32, 1, "or_greater") var member_count := 0:
	set(value):
		member_count = value
		_part.changed()


func _init() -> void:
	_part = PicketSquadPart.new(self, false)


## Goes there, and holds.
func move_to(goal: Vector3) -> void:
	_part.call(&"order", &"squad_move_to", [goal])


func hold() -> void:
	_part.call(&"order", &"squad_hold", [])


## Follows a body that has an agent, stopping that far short.
func track(target: Node, distance: float) -> void:
	_part.call(&"track", target, distance)


## Makes a point the [code]fire_at[/code] input of every member's brain, for a time.
func fire_at(point: Vector3, seconds: float) -> void:
	_part.call(&"order", &"squad_fire_at", [point, seconds])


## Null while the leader is an unseen one.
func get_leader() -> PicketAgent:
	return _part.call(&"leader_now")


## Everyone but the leader.
func get_members() -> Array[PicketAgent]:
	return _part.call(&"members_now")
