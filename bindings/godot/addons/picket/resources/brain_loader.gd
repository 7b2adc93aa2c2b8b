@tool
class_name PicketBrainLoader
extends ResourceFormatLoader
## Makes YAML files resources, so that they can be dragged into the inspector, and are exported.

const EXTENSIONS: PackedStringArray = ["yaml", "yml"]


func _get_recognized_extensions() -> PackedStringArray:
	return EXTENSIONS


func _handles_type(type: StringName) -> bool:
	return type == &"Resource" or type == &"PicketBrain"


func _get_resource_type(path: String) -> String:
	return "Resource" if path.get_extension().to_lower() in EXTENSIONS else ""


func _get_resource_script_class(path: String) -> String:
	return "PicketBrain" if _get_resource_type(path) else ""


func _load(path: String, _original: String, _use_threads: bool, _cache_mode: int) -> Variant:
	return PicketBrain.new() as Variant if FileAccess.file_exists(path) else ERR_FILE_NOT_FOUND
