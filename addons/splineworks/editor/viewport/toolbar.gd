@tool
extends HBoxContainer
## The buttons above the 3D viewport, shown while a spline or one of its points is selected.

const Tools := preload("tools.gd")

const FOR_PIPES: Array[StringName] = [&"route", &"right_angles", &"branch"]

var buttons: Dictionary[StringName, Button] = {}

var _tools: Tools
var _tips: Dictionary[StringName, String] = {}


func _init(tools: Tools = null) -> void:
	hide()
	if tools == null:
		return
	_tools = tools
	for key in Tools.MODES:
		_add(key, Tools.MODES[key].tip, true, tools.set_mode.bind(key))
	add_child(VSeparator.new())
	_add(&"right_angles", "Draw at right angles", true, _toggle_right_angles)
	_add(&"branch", "Branch: draw a new pipe from the selected point", false, tools.branch)
	_add(&"close", "Join the last point to the first", true, tools.toggle_closed)
	_add(&"reverse", "Reverse the direction", false, tools.reverse)
	tools.state_changed.connect(_refresh)


func _add(key: StringName, tip: String, toggles: bool, action: Callable) -> void:
	var button := Button.new()
	button.theme_type_variation = &"FlatButton"
	button.toggle_mode = toggles
	button.focus_mode = FOCUS_NONE
	button.pressed.connect(action)
	add_child(button)
	buttons[key] = button
	_tips[key] = tip


func _toggle_right_angles() -> void:
	_tools.right_angles = not _tools.right_angles


func _refresh() -> void:
	visible = is_instance_valid(_tools.spline)
	if not visible:
		return
	var icons: String = get_script().resource_path.get_base_dir().path_join("../../icons")
	for key in buttons:
		var button := buttons[key]
		# Not preloaded: a project's first scan runs plugins before it has imported their icons.
		if button.icon == null:
			button.icon = load(icons.path_join("tool_%s.svg" % key).simplify_path())
		var objection := _tools.objection(key)
		button.visible = _tools.spline is PipeSpline or key not in FOR_PIPES
		button.disabled = not objection.is_empty()
		button.tooltip_text = objection if button.disabled else _tips[key]
		button.set_pressed_no_signal(key == _tools.mode_name)
	buttons[&"close"].set_pressed_no_signal(_tools.spline.closed)
	buttons[&"right_angles"].set_pressed_no_signal(_tools.right_angles)
