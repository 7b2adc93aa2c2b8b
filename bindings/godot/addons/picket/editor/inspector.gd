@tool
extends EditorInspectorPlugin
## Adds a button for new cones to sensors, and a preview to formations.

const FormationPreview := preload("formation_preview.gd")
## Each new cone is the next of these: what is straight ahead, to the sides, and just behind.
const NEW_CONES: Array[Dictionary] = [
	{},
	{awareness = 2, fov = 150.0, distance = 6.0, delay = 0.5, color = Color(1.0, 0.7, 0.0, 0.25)},
	{awareness = 1, fov = 140.0, distance = 2.0, offset = 180.0, color = Color(0.3, 0.6, 1.0, 0.25)},
]


func _can_handle(object: Object) -> bool:
	if object is PicketAgent:
		PicketChoices.agent = weakref(object)
	return object is PicketFormation or object is PicketSensor3D or object is PicketSensor2D


func _parse_begin(object: Object) -> void:
	if object is PicketFormation:
		add_custom_control(FormationPreview.new(object))


func _parse_property(
	object: Object,
	_type: Variant.Type,
	name: String,
	_hint: PropertyHint,
	_hint_text: String,
	_usage: int,
	_wide: bool
) -> bool:
	if name == "cones":
		var button := Button.new()
		button.text = "Add View Cone"
		button.icon = EditorInterface.get_editor_theme().get_icon(&"Add", &"EditorIcons")
		button.pressed.connect(_add_cone.bind(object), CONNECT_DEFERRED)
		add_custom_control(button)
	return false


func _add_cone(sensor: Node) -> void:
	var before: Array[PicketCone] = sensor.get(&"cones")
	var cone := PicketCone.new()
	var values := NEW_CONES[before.size() % NEW_CONES.size()]
	for key: String in values:
		cone.set(key, values[key])
	var after := before.duplicate()
	after.append(cone)
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Add View Cone")
	history.add_do_property(sensor, &"cones", after)
	history.add_undo_property(sensor, &"cones", before)
	history.commit_action()
