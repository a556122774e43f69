@tool
extends RefCounted
## The small controls that the panels share.

const NOTE_OPACITY := 0.7
## In pixels, before the editor's scale.
const NOTE_FONT_SIZE := 12


static func icon(icon_name: String) -> Texture2D:
	return EditorInterface.get_editor_theme().get_icon(icon_name, "EditorIcons")


## Shows a warning toast, unless `text` is empty.
static func warn(text: String) -> void:
	if not text.is_empty():
		EditorInterface.get_editor_toaster().push_toast(text, EditorToaster.SEVERITY_WARNING)


static func button(text: String, icon_name: String, tooltip: String) -> Button:
	var made := Button.new()
	made.text = text
	if not icon_name.is_empty():
		made.icon = icon(icon_name)
	made.tooltip_text = tooltip
	made.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	made.theme_type_variation = "InspectorActionButton"
	return made


## A row of controls that wraps in a narrow inspector.
static func row(controls: Array[Control]) -> HFlowContainer:
	var made := HFlowContainer.new()
	for control in controls:
		made.add_child(control)
	return made


## A button with no icon that calls `action`.
static func action_button(text: String, tooltip: String, action: Callable) -> Button:
	var made := button(text, "", tooltip)
	made.pressed.connect(action)
	return made


static func note(text := "") -> Label:
	var made := Label.new()
	made.text = text
	made.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	made.modulate.a = NOTE_OPACITY
	var font_size := roundi(NOTE_FONT_SIZE * EditorInterface.get_editor_scale())
	made.add_theme_font_size_override("font_size", font_size)
	return made
