@tool
class_name PicketLampPart
extends PicketFixturePart
## A lamp, and the lights under it that the player sees.


func _init(owner: Node, in_2d: bool) -> void:
	super(owner, in_2d, "lamp")
	saved_properties = ["on"]


func describe() -> Dictionary:
	return super().merged({at = node.global_position, radius = node.radius, intensity = node.intensity})


func apply() -> bool:
	for child: Node in node.get_children():
		if child is Light3D or child is Light2D:
			child.set(&"visible", node.on)
	return index >= 0 and simulation.core.set_lamp(index, node.on)


func warnings() -> PackedStringArray:
	var world := PicketWorld.find(node, is_2d)
	if world and world.ambient_light >= 1.0:
		return ["The world's Ambient Light is 1, so everything is lit already. Lower it."]
	return []
