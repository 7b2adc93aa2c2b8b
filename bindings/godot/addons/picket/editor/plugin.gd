@tool
extends EditorPlugin
## Picket's gizmos and inspectors, and the check of a scene's brains while it is edited.

const Gizmos := preload("gizmos_3d.gd")
const Inspector := preload("inspector.gd")
## Seconds from the last edit to the check.
const CHECK_DELAY := 0.5
## In pixels of the screen.
const HANDLE_REACH := 10.0

var _gizmos: Gizmos
var _inspector: Inspector
var _check_timer: Timer
var _edited: Node2D
var _dragged: PicketFigures.Handle
var _before_drag: Variant


## Makes a finished drag one step of the undo history.
func end_drag(handle: PicketFigures.Handle, before: Variant, cancel: bool) -> void:
	if cancel:
		handle.object.set(handle.property, before)
		return
	var history := get_undo_redo()
	history.create_action("Change " + handle.property.capitalize())
	history.add_do_property(handle.object, handle.property, handle.object.get(handle.property))
	history.add_undo_property(handle.object, handle.property, before)
	history.commit_action()


func _enter_tree() -> void:
	_gizmos = Gizmos.new(self)
	_inspector = Inspector.new()
	add_node_3d_gizmo_plugin(_gizmos)
	add_inspector_plugin(_inspector)
	_add_scale_setting()
	_check_timer = Timer.new()
	_check_timer.one_shot = true
	_check_timer.timeout.connect(_check_scene)
	add_child(_check_timer)
	scene_changed.connect(_on_edit)
	resource_saved.connect(_on_edit)
	get_undo_redo().version_changed.connect(_on_edit)
	get_undo_redo().history_changed.connect(_on_edit)
	EditorInterface.get_resource_filesystem().filesystem_changed.connect(_on_edit)
	EditorInterface.get_resource_filesystem().filesystem_changed.connect(_claim_brains, CONNECT_ONE_SHOT)
	_claim_brains()


func _exit_tree() -> void:
	remove_node_3d_gizmo_plugin(_gizmos)
	remove_inspector_plugin(_inspector)


# A brain may have been edited in another program.
func _notification(what: int) -> void:
	if what == NOTIFICATION_APPLICATION_FOCUS_IN:
		_on_edit()


func _handles(object: Object) -> bool:
	return object is PicketNode2D


func _edit(object: Object) -> void:
	_edited = object
	_dragged = null
	update_overlays()


func _forward_canvas_draw_over_viewport(overlay: Control) -> void:
	var icon := overlay.get_theme_icon(&"EditorHandle", &"EditorIcons")
	for handle in _handles_2d():
		overlay.draw_texture(icon, _to_screen() * handle.position - icon.get_size() / 2.0)


func _forward_canvas_gui_input(event: InputEvent) -> bool:
	if event is InputEventMouseMotion and _dragged:
		var point: Vector2 = _to_screen().affine_inverse() * event.position
		_dragged.object.set(_dragged.property, _dragged.value_at.call(point))
		update_overlays()
		return true
	if event is not InputEventMouseButton:
		return false
	if _dragged:
		end_drag(_dragged, _before_drag, event.button_index != MOUSE_BUTTON_LEFT)
		_dragged = null
		return true
	for handle in _handles_2d():
		var is_near := (_to_screen() * handle.position).distance_to(event.position) < HANDLE_REACH
		if is_near and event.pressed and event.button_index == MOUSE_BUTTON_LEFT:
			_dragged = handle
			_before_drag = handle.object.get(handle.property)
	return _dragged != null


func _handles_2d() -> Array[PicketFigures.Handle]:
	if is_instance_valid(_edited) and PicketPart.of(_edited) and _edited.is_visible_in_tree():
		return PicketFigures.handles_of(_edited)
	return []


func _to_screen() -> Transform2D:
	return _edited.get_viewport_transform() * _edited.global_transform


func _on_edit(_what: Variant = null) -> void:
	if is_inside_tree() and _check_timer:
		_check_timer.start(CHECK_DELAY)
		update_overlays()


func _check_scene() -> void:
	get_tree().call_group(PicketWorld.GROUP, &"_check_brains")
	get_tree().call_group(PicketPart.GROUP, &"update_configuration_warnings")


# YAML files that the editor met before it knew the brains' loader are filed as plain text, and would not be exported.
func _claim_brains(folder: EditorFileSystemDirectory = null) -> void:
	var files := EditorInterface.get_resource_filesystem()
	folder = folder if folder else files.get_filesystem()
	for i in folder.get_file_count():
		var path := folder.get_file_path(i)
		if folder.get_file_type(i) == &"TextFile" and path.get_extension().to_lower() in PicketBrainLoader.EXTENSIONS:
			files.update_file(path)
	for i in folder.get_subdir_count():
		_claim_brains(folder.get_subdir(i))


func _add_scale_setting() -> void:
	var default := Picket.DEFAULT_PIXELS_PER_METER
	if not ProjectSettings.has_setting(Picket.SCALE_SETTING):
		ProjectSettings.set_setting(Picket.SCALE_SETTING, default)
	ProjectSettings.set_initial_value(Picket.SCALE_SETTING, default)
	ProjectSettings.set_as_basic(Picket.SCALE_SETTING, true)
	var hint := {hint = PROPERTY_HINT_RANGE, hint_string = "1,256,1,or_greater,suffix:px"}
	ProjectSettings.add_property_info(hint.merged({name = Picket.SCALE_SETTING, type = TYPE_FLOAT}))
