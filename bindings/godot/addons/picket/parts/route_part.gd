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
	var holder: PicketPart = into.routes.get(name)
	if name and holder and holder != self and holder.is_present() and holder.get(&"name") == name:
		name += "_%08x" % into.key_of(node).hash()
	if name:
		into.routes[name] = self
		into.definitions.put("routes", name, points())
	if is_new(&"points", points()) or name != before:
		into.moved_routes[node.get_instance_id()] = true


func warnings() -> PackedStringArray:
	return [] if points() else ["Add points to its curve. Agents walk from each to the next."]
