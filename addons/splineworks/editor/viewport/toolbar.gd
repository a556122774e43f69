@tool
extends HBoxContainer
## The buttons above the 3D viewport, shown while a spline or one of its points is selected.

const Commands := preload("commands.gd")
const LayersMenu := preload("layers_menu.gd")
const Palette := preload("../palette/palette.gd")
const Presets := preload("../presets.gd")
const Shortcuts := preload("../shortcuts.gd")
const Tools := preload("tools.gd")

## The commands that have a separator before them.
const GROUP_STARTS: Array[StringName] = [&"right_angles", &"sharp", &"close"]
## The pixels reserved for the editor's Mesh menu, which shows for a spline but not for a point.
const MESH_MENU_WIDTH := 100.0

## By command name. The palette's button is always visible, so it sits outside the toolbar.
var buttons: Dictionary[StringName, Button] = {}
var palette := Palette.new()
var layers_menu := LayersMenu.new()

var _tools: Tools
var _commands := Commands.all()


func _init(tools: Tools = null) -> void:
	hide()
	add_child(layers_menu)
	add_theme_constant_override(&"separation", 0)
	_tools = tools
	if tools == null:
		add_child(palette)
		return
	for key in _commands:
		var button := Button.new()
		button.theme_type_variation = &"FlatButton"
		button.toggle_mode = true
		button.focus_mode = FOCUS_NONE
		button.pressed.connect(tools.run.bind(key))
		# A shortcut may have been changed since the tip was written.
		button.mouse_entered.connect(_refresh)
		buttons[key] = button
		if key in GROUP_STARTS:
			add_child(VSeparator.new())
		if key != &"palette":
			add_child(button)
	buttons[&"palette"].add_child(palette)
	palette.accept_drops_on(buttons[&"palette"])
	palette.picked.connect(tools.start)
	tools.menu_requested.connect(_open_menu)
	tools.state_changed.connect(_refresh)
	EditorInterface.get_resource_filesystem().filesystem_changed.connect(_refresh)


func _exit_tree() -> void:
	(get_parent() as Control).custom_minimum_size = Vector2.ZERO


func _open_menu(key: StringName) -> void:
	if key == &"palette":
		palette.open_under(buttons[key])
	else:
		layers_menu.open_under(buttons[key], _tools.selection)


func _refresh() -> void:
	visible = is_instance_valid(_tools.spline)
	for key in buttons:
		var button := buttons[key]
		button.visible = _tools.is_available(key)
		if not button.visible:
			continue
		if button.icon == null and not EditorInterface.get_resource_filesystem().is_scanning():
			button.icon = Presets.get_icon("tool_" + key)
		var reason := _tools.why_disabled(key)
		button.disabled = not reason.is_empty()
		button.tooltip_text = (Shortcuts.tip(_commands, key) + "\n" + reason).strip_edges()
		button.set_pressed_no_signal(_tools.is_on(key))
	_hold_size()


## Keeps the editor's menu row from shrinking. If its size changed with the selection, it would wrap
## and move the viewport.
func _hold_size() -> void:
	var row := get_parent() as Control
	if row == null:
		return
	var own := get_combined_minimum_size().x + buttons[&"palette"].get_combined_minimum_size().x
	var min_size := Vector2(own + MESH_MENU_WIDTH * EditorInterface.get_editor_scale(), 0.0)
	for menu: MenuButton in row.find_children("*", "MenuButton", false, false):
		min_size.y = maxf(min_size.y, menu.get_combined_minimum_size().y)
	row.custom_minimum_size = min_size.max(row.size) if visible else Vector2.ZERO
