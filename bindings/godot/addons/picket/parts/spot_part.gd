@tool
class_name PicketSpotPart
extends PicketPart
## A spot, which a brain's `use` node finds by its tag.


func _init(owner: Node, in_2d: bool) -> void:
	super(owner, in_2d, "spot")
	saved_properties = ["enabled"]


func define(into: PicketSimulation) -> void:
	if node.tag:
		into.definitions.put("spots", node.tag, {tag = node.tag})


func apply() -> bool:
	var def := {tag = node.tag, position = node.global_position}
	if node.sets_facing:
		def.facing = Picket.facing_of(node)
	if is_new(&"def", def) or not node.enabled:
		remove_from_core()
	if not id and node.enabled and node.tag:
		set_id(simulation.core.create_spot(def))
	return true


func user() -> PicketAgent:
	for spot: Dictionary in ready_core().get_spots() if ready_core() else []:
		if spot.id == id:
			return simulation.agent_node(spot.user)
	return null


func warnings() -> PackedStringArray:
	return [] if node.tag else ["Give it a Tag, by which brains ask for it."]
