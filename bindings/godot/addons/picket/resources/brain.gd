@tool
class_name PicketBrain
extends Resource
## A YAML file of types, trees and other definitions. Any .yaml file of the project loads as one.
##
## The resource stands for its file, which worlds read themselves, with the files that it includes.


## The types of agent that it defines or includes.
func get_types() -> PackedStringArray:
	var core := PicketCore.new()
	var definitions := PicketDefinitions.new(core)
	core.open(false, 1.0, 1, [definitions.read_file])
	definitions.add_file(resource_path)
	return PackedStringArray(definitions.in_files("types").keys())
