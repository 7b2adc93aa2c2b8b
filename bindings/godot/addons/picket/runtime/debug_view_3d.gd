extends MeshInstance3D
## Shows what the core draws, in 3D.

## The core draws on the floor. This many meters keep it clear of it.
const LIFT := 0.04
const LABEL_HEIGHT := 2.1

var _labels: Array[Label3D] = []


func _init() -> void:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	material_override = material
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	mesh = ArrayMesh.new()
	top_level = true
	position.y = LIFT


func display(drawing: Dictionary) -> void:
	(mesh as ArrayMesh).clear_surfaces()
	_add_surface(Mesh.PRIMITIVE_TRIANGLES, drawing.triangles)
	_add_surface(Mesh.PRIMITIVE_LINES, drawing.lines)
	var count: int = drawing.labels.points.size()
	while _labels.size() < count:
		var label := Label3D.new()
		label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
		label.pixel_size = 0.01
		add_child(label)
		_labels.append(label)
	for i in _labels.size():
		_labels[i].visible = i < count
		if i < count:
			_labels[i].text = drawing.labels.texts[i]
			_labels[i].position = drawing.labels.points[i] + Vector3.UP * LABEL_HEIGHT


func _add_surface(primitive: Mesh.PrimitiveType, items: Dictionary) -> void:
	if items.points.is_empty():
		return
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = items.points
	arrays[Mesh.ARRAY_COLOR] = items.colors
	(mesh as ArrayMesh).add_surface_from_arrays(primitive, arrays)
