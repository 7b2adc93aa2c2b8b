extends Label
## The keys that both scenes share: saving, loading, debug drawing and going to the other scene.

const ALL_DRAWING := 2 | 4 | 64 | 128 | 256 | 1024
## With nobody watching, a demo that plays itself ends after this many seconds.
const AUTOPLAY_SECONDS := 30.0

@export var world: PicketWorld
@export_file("*.tscn") var other_scene: String

var _saved := PackedByteArray()


func _ready() -> void:
	text += "\nF5: save    F9: load    F3: debug drawing    Tab: the other scene"
	if "--autoplay" in OS.get_cmdline_user_args() and DisplayServer.get_name() == "headless":
		var timer := Timer.new()
		timer.timeout.connect(get_tree().quit)
		add_child(timer)
		timer.start(AUTOPLAY_SECONDS)


func _unhandled_key_input(event: InputEvent) -> void:
	match (event as InputEventKey).keycode if event.is_pressed() else KEY_NONE:
		KEY_F5:
			_saved = world.save_state()
		KEY_F9 when _saved:
			world.load_state(_saved)
		KEY_F3:
			world.debug_draw = 4 if world.debug_draw == ALL_DRAWING else ALL_DRAWING
		KEY_TAB:
			get_tree().change_scene_to_file(other_scene)
