@tool
extends RefCounted
## The small controls that the panels share.


static func icon(icon_name: String) -> Texture2D:
	return EditorInterface.get_editor_theme().get_icon(icon_name, "EditorIcons")


## A toast, unless there is nothing to say.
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


## Wraps in a narrow inspector.
static func row(controls: Array[Control]) -> HFlowContainer:
	var made := HFlowContainer.new()
	for control in controls:
		made.add_child(control)
	return made


## A row of buttons that each call an action with `object`. Each entry is text, tooltip and action.
static func actions(object: Object, entries: Array[Array]) -> HFlowContainer:
	var buttons: Array[Control] = []
	for entry in entries:
		var made := button(entry[0], "", entry[1])
		made.pressed.connect((entry[2] as Callable).bind(object))
		buttons.append(made)
	return row(buttons)


static func note(text := "") -> Label:
	var made := Label.new()
	made.text = text
	made.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	made.modulate.a = 0.7
	made.add_theme_font_size_override("font_size", roundi(12 * EditorInterface.get_editor_scale()))
	return made
