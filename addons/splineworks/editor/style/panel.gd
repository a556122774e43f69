@tool
extends VBoxContainer
## The inspector's list of a style's layers, with its buttons and the selected layer's properties.

const Copies := preload("copies.gd")
const Layers := preload("layers.gd")
const List := preload("list.gd")
const Looks := preload("looks.gd")
const Models := preload("../kit/models.gd")
const NewLayers := preload("new_layers.gd")
const Presets := preload("../presets.gd")
const Shortcuts := preload("../shortcuts.gd")
const Widgets := preload("../widgets.gd")

const REFRESH_SECONDS := 0.2

## The selected layer of each style, both as instance ids. Static, since the inspector often
## rebuilds its panels.
static var _selected_ids: Dictionary[int, int] = {}

var list := List.new()
var add_button := MenuButton.new()
var buttons: Dictionary[StringName, Button] = {
	&"raise_layer": Widgets.button("", "MoveUp", ""),
	&"lower_layer": Widgets.button("", "MoveDown", ""),
	&"duplicate_layer": Widgets.button("", "Duplicate", ""),
	&"make_layer_unique": Widgets.button("", "Unlinked", ""),
	&"remove_layer": Widgets.button("", "Remove", ""),
}
var unique_button := Widgets.button("Make Unique", "Unlinked", "Give this spline its own style.")
var details := EditorInspector.new()

var _subject: Object
var _sharing := Widgets.note()
var _commands := commands()
# What the list shows now, so that refresh() rebuilds it only after a change.
var _has_refreshed := false
var _shown_style: SplineStyle
var _shown_selection: Resource
var _shown_layers: Array[Resource] = []
var _shown_titles := PackedStringArray()
var _shown_enabled: Array[bool] = []


## The commands whose shortcuts work while the list has the focus.
static func commands() -> Dictionary[StringName, Shortcuts.Command]:
	return {
		&"add_layer": Shortcuts.Command.new(KEY_A, "Add a layer or a whole style"),
		&"hide_layer": Shortcuts.Command.new(KEY_H, "Show or hide the layer"),
		&"raise_layer": Shortcuts.Command.new(KEY_UP, "Move the layer up"),
		&"lower_layer": Shortcuts.Command.new(KEY_DOWN, "Move the layer down"),
		&"duplicate_layer": Shortcuts.Command.new(KEY_D, "Duplicate the layer"),
		&"make_layer_unique":
		Shortcuts.Command.new(KEY_U, "Make Unique: give this style its own copy of the layer"),
		&"remove_layer": Shortcuts.Command.new(KEY_X, "Remove the layer"),
	}


func _init(subject: Object = null) -> void:
	_subject = subject
	add_button.text = "Add Layer"
	add_button.icon = Widgets.icon("Add")
	add_button.tooltip_text = Shortcuts.tip(_commands, &"add_layer")
	add_button.flat = false
	add_button.theme_type_variation = &"InspectorActionButton"
	add_button.about_to_popup.connect(_fill_add_menu)
	add_button.get_popup().index_pressed.connect(_add)
	add_button.size_flags_horizontal = SIZE_EXPAND_FILL
	# One container, so that the small buttons wrap to the next line together.
	var small_buttons := HBoxContainer.new()
	small_buttons.add_theme_constant_override(&"separation", 0)
	var row := Widgets.row([add_button, small_buttons])
	for key in buttons:
		buttons[key].pressed.connect(_press.bind(key))
		buttons[key].tooltip_text = Shortcuts.tip(_commands, key)
		buttons[key].theme_type_variation = &"FlatButton"
		buttons[key].size_flags_horizontal = SIZE_FILL
		small_buttons.add_child(buttons[key])
	unique_button.pressed.connect(_make_style_unique)
	list.item_selected.connect(_on_item_selected)
	list.models_dropped.connect(_add_models)
	add_button.set_drag_forwarding(Callable(), _can_drop_data, _drop_data)
	list.gui_input.connect(_handle_shortcut)
	details.vertical_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	for control: Control in [_sharing, unique_button, list, row, details]:
		add_child(control)
	var timer := Timer.new()
	timer.wait_time = REFRESH_SECONDS
	timer.autostart = true
	timer.timeout.connect(refresh)
	add_child(timer)
	var history := EditorInterface.get_editor_undo_redo()
	history.history_changed.connect(_follow_history, CONNECT_DEFERRED)
	history.version_changed.connect(_follow_history, CONNECT_DEFERRED)


func _ready() -> void:
	refresh()


func _can_drop_data(_at: Vector2, data: Variant) -> bool:
	return not Models.dragged(data).is_empty()


func _drop_data(_at: Vector2, data: Variant) -> void:
	_add_models(Models.dragged(data))


func _add_models(paths: PackedStringArray) -> void:
	_select(Layers.add_models(_subject, paths))


func refresh() -> void:
	if not is_instance_valid(_subject):
		return
	var style := _style()
	var layers: Array[Resource] = []
	if style != null:
		layers.assign(style.layers.duplicate())
	var titles := PackedStringArray()
	var enabled: Array[bool] = []
	for layer in layers:
		titles.append(Copies.title(layer))
		enabled.append(List.is_layer(layer) and layer.get(&"enabled"))
	var has_same_rows := (
		layers == _shown_layers and titles == _shown_titles and enabled == _shown_enabled
	)
	var has_same_selection := style == _shown_style and _selected_layer() == _shown_selection
	if _has_refreshed and has_same_rows and has_same_selection:
		return
	_has_refreshed = true
	_shown_style = style
	_shown_selection = _selected_layer()
	_shown_layers = layers
	_shown_titles = titles
	_shown_enabled = enabled
	list.style = style
	list.visible = style != null and not style.layers.is_empty()
	if style != null:
		list.show_layers(_selected_layer())
	_show_sharing(style)
	_show_selection()


## Any undo step may change whether the style is shared, by adding or removing a spline.
func _follow_history() -> void:
	refresh()
	if is_instance_valid(_subject):
		_show_sharing(_style())


func _style() -> SplineStyle:
	return (_subject as MeshSpline).style if _subject is MeshSpline else _subject


func _selected_layer() -> Resource:
	var style := _style()
	if style == null:
		return null
	var layer := instance_from_id(_selected_ids.get(style.get_instance_id(), 0)) as Resource
	return layer if layer != null and layer in style.layers else null


func _select(layer: Resource) -> void:
	_selected_ids[_style().get_instance_id()] = layer.get_instance_id() if layer != null else 0


func _on_item_selected() -> void:
	_select(_style().layers[list.selected_index()])
	_shown_selection = _selected_layer()
	_show_selection()


func _show_selection() -> void:
	var index := list.selected_index() if list.visible else -1
	var layer := _selected_layer()
	for key in buttons:
		buttons[key].disabled = layer == null
	buttons[&"remove_layer"].disabled = index < 0
	buttons[&"raise_layer"].disabled = index <= 0
	buttons[&"lower_layer"].disabled = index < 0 or index == _style().layers.size() - 1
	# A style that holds itself would open without end.
	if _is_open(layer):
		layer = null
	details.visible = layer != null
	if details.get_edited_object() != layer:
		details.edit(layer)


## Whether this panel, or an inspector around it, already shows the layer.
func _is_open(layer: Resource) -> bool:
	var node: Node = self
	while node != null:
		if node is EditorInspector and (node as EditorInspector).get_edited_object() == layer:
			return true
		node = node.get_parent()
	return layer == _style()


func _show_sharing(style: SplineStyle) -> void:
	_sharing.visible = style != null and Copies.is_shared(style)
	unique_button.visible = _sharing.visible and _subject is MeshSpline
	if _sharing.visible and Presets.is_preset(style):
		_sharing.text = "This is a preset. An edit gives the scene its own copy."
	elif _sharing.visible:
		_sharing.text = "Edits change every spline that shares this style."


func _fill_add_menu() -> void:
	var menu := add_button.get_popup()
	menu.clear()
	for type in NewLayers.TIPS:
		menu.add_icon_item(Presets.get_icon(type.to_snake_case()), type.trim_prefix("Spline"))
		menu.set_item_metadata(-1, type)
		menu.set_item_tooltip(-1, NewLayers.TIPS[type])
	menu.add_separator("Styles")
	for path in Looks.paths("SplineStyle"):
		if _style() == null or path != _style().resource_path:
			menu.add_icon_item(Presets.get_icon("spline_style"), Looks.title(path))
			menu.set_item_metadata(-1, path)
			menu.set_item_tooltip(-1, path)


func _add(item: int) -> void:
	var source: String = add_button.get_popup().get_item_metadata(item)
	var layer: Resource = (
		NewLayers.layer(source) if source in NewLayers.TIPS else Looks.style(source)
	)
	if _style() != null:
		Layers.add(_style(), layer)
	else:
		var style := SplineStyle.new()
		style.layers = [layer]
		Layers.change(_subject, &"style", style, "Add Layer")
	_select(layer)


func _handle_shortcut(event: InputEvent) -> void:
	var key := Shortcuts.command_for(_commands, event)
	if key.is_empty() or not event.is_pressed():
		return
	list.accept_event()
	if key == &"add_layer":
		add_button.show_popup()
	elif key == &"hide_layer" and List.is_layer(_selected_layer()):
		list.toggle(list.get_selected())
	elif key in buttons and not buttons[key].disabled:
		_press(key)


func _press(key: StringName) -> void:
	var style := _style()
	var index := list.selected_index()
	match key:
		&"raise_layer":
			Layers.move(style, index, index - 1)
		&"lower_layer":
			Layers.move(style, index, index + 1)
		&"duplicate_layer":
			Layers.duplicate_layer(style, index)
			_select(style.layers[index + 1])
		&"make_layer_unique":
			Layers.make_unique(style, index)
			_select(style.layers[index])
		&"remove_layer":
			Layers.remove(style, index)


func _make_style_unique() -> void:
	Layers.change(_subject, &"style", Copies.unique(_style()), "Make Style Unique")
