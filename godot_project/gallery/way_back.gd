extends CanvasLayer
## An autoload that shows each scene's controls, and the way back to the gallery.

const Catalogue := preload("catalogue.gd")

@onready var _back: Button = $Bar/Back
@onready var _hint: Label = $Bar/Hint


func _ready() -> void:
	_back.pressed.connect(_go_back)
	get_tree().root.child_entered_tree.connect(_show_for)
	_show_for(get_tree().current_scene)


func _unhandled_input(event: InputEvent) -> void:
	if visible and event.is_action_pressed(&"ui_cancel"):
		_go_back()


func _show_for(scene: Node) -> void:
	var key: String = scene.scene_file_path.get_file().get_basename() if scene else ""
	visible = key in Catalogue.SCENES
	if visible:
		_hint.text = Catalogue.SCENES[key][2]


func _go_back() -> void:
	get_tree().change_scene_to_file(Catalogue.GALLERY)
