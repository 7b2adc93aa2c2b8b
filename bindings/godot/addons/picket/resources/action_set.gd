@tool
class_name PicketActionSet
extends Resource
## A utility AI: each of its actions is scored all the time, and the best one runs.

@export var actions: Array[PicketAction] = []
## The lead in score that another action needs to take over.
@export_range(0.0, 1.0) var margin := 0.05
## How long a failed action waits before it is tried again.
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:s") var back_off := 1.0


## As an asset file would hold it.
func to_definition() -> Dictionary:
	var listed := []
	for action in actions:
		if action:
			listed.append(action.to_definition(listed.size()))
	return {margin = margin, back_off = back_off, actions = listed}
