@tool
class_name PicketRoutePart
extends PicketPart
## A route, made of the points of a path's curve.

## What the assets call it: the node's name, with a suffix if another route has that.
var name := ""


func _init(owner: Node, in_2d: bool) -> void:
	super(owner, in_2d, "route")


func points() -> Array:
	var all := []
	for i: int in node.curve.point_count if node.curve else 0:
		all.append(node.to_global(node.curve.get_point_position(i)))
	return all


func define(into: PicketSimulation) -> void:
	var before := name
	name = String(node.name).replace(" ", "_") if points() else ""
	for other: Node in node.get_tree().get_nodes_in_group(GROUP):
		var part: PicketPart = other.get(&"_part")
		if name and part != self and part is PicketRoutePart and part.name == name:
			name += "_%08x" % into.key_of(node).hash()
	if name:
		into.definitions.put("routes", name, points())
	var moved := is_new(&"points", points())
	for part: PicketPart in into.parts.keys() if moved or name != before else []:
		if part.stage != Stage.THING and part.is_present() and part.node.route == node:
			part.changed()


func warnings() -> PackedStringArray:
	return [] if points() else ["Add points to its curve. Agents walk from each to the next."]
