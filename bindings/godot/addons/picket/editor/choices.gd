@tool
class_name PicketChoices
extends RefCounted
## What the inspector's lists offer.

## The agent that was last inspected, whose methods the lists of its action set show.
static var agent: WeakRef


static func types(of_agent: PicketAgent) -> PackedStringArray:
	var brains: Array[PicketBrain] = [of_agent.brain]
	var world := PicketWorld.find(of_agent, of_agent._part.is_2d) if of_agent.is_inside_tree() else null
	brains.append_array(world.brains if world else [])
	var names := {"guard": true}
	for brain in brains:
		for type: String in brain.get_types() if brain else PackedStringArray():
			names[type] = true
	return PackedStringArray(names.keys())


static func actions() -> PackedStringArray:
	return _list("action", func(one: PicketSignature) -> bool: return not one.is_variable)


static func inputs() -> PackedStringArray:
	var scores := [PicketSignature.Type.BOOL, PicketSignature.Type.NUMBER]
	return _list("input", func(one: PicketSignature) -> bool: return one.result in scores)


# The game's own come first.
static func _list(kind: String, fits: Callable) -> PackedStringArray:
	var built_in := PicketMethods.built_in()
	var names := PackedStringArray()
	var inspected: PicketAgent = agent.get_ref() if agent else null
	if inspected and inspected.get_parent():
		for node in PicketAgentPart.scripted_nodes(inspected.get_parent()):
			for one: PicketSignature in PicketSignature.all_of(node.get_script()).values():
				if fits.call(one) and one.name.to_lower() not in built_in:
					names.append(one.name)
	var ours := built_in.keys().filter(func(name: String) -> bool: return built_in[name] == kind)
	ours.sort()
	return names + PackedStringArray(ours)
