@tool
@icon("../icons/world_3d.svg")
class_name PicketWorld3D
extends PicketWorld
## Runs Picket for a 3D scene. One is enough, anywhere in the tree.

var _ray := PhysicsRayQueryParameters3D.new()


func _init() -> void:
	super()
	_is_2d = false
	_ray.hit_back_faces = false


## Makes a sound that is nobody's, such as a thrown bottle's. Every team treats it as a threat.
func make_sound(at: Vector3, sound_range: float, tag: String = "") -> void:
	_open().flush()
	_simulation.core.make_sound({position = at, range = sound_range, tag = tag})


## How lit someone is who stands there, from 0 to 1: what a stealth game's light meter shows.
func get_light(at: Vector3) -> float:
	_open().flush()
	return _simulation.core.get_light(at, 1.2)


func _space_of(node: Node) -> Resource:
	return node.get_viewport().find_world_3d()


func _cast(from: Variant, to: Variant, mask: int) -> Dictionary:
	_ray.from = from
	_ray.to = to
	_ray.collision_mask = mask
	return get_viewport().find_world_3d().direct_space_state.intersect_ray(_ray)
