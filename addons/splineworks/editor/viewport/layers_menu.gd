@tool
extends PopupMenu
## The menu that shows, hides and adds layers on the legs between the selected points.

const Actions := preload("actions.gd")
const Copies := preload("../style/copies.gd")
const Layers := preload("../style/layers.gd")
const Looks := preload("../style/looks.gd")
const Masks := preload("../edits/masks.gd")
const Selection := preload("selection.gd")
const Step := preload("../history/step.gd")

var only_here := PopupMenu.new()

var _spline: MeshSpline
var _legs: PackedInt32Array


func _init() -> void:
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	index_pressed.connect(_on_item_pressed)
	only_here.index_pressed.connect(_show_only)
	add_child(only_here)


func open_under(control: Control, selection: Selection) -> void:
	_spline = selection.spline
	_legs = Masks.legs_of(_spline, selection.indices)
	clear()
	only_here.clear()
	var layers: Array = _spline.style.layers if _spline.style != null else []
	var titles := layers.map(Copies.title)
	var hidden := Masks.hidden(_spline, _legs)
	for layer in mini(layers.size(), Masks.MAX_LAYERS):
		add_check_item(titles[layer])
		set_item_checked(layer, hidden & _spline.style.get_layer_mask(layer) == 0)
		set_item_metadata(layer, layer)
		only_here.add_item(titles[layer])
	if not layers.is_empty():
		add_submenu_node_item("Only Here", only_here)
	if layers.size() < Masks.MAX_LAYERS:
		add_separator("Add Here")
		for path in Looks.paths("SplineStyle"):
			if Looks.title(path) not in titles:
				add_check_item(Looks.title(path))
				set_item_metadata(-1, path)
	popup(Rect2i(control.get_screen_position() + Vector2.DOWN * control.size.y, Vector2i.ZERO))


## An item's metadata is the index of an existing layer, or the path of a style to add.
func _on_item_pressed(item: int) -> void:
	var step := Step.new(_spline)
	var source: Variant = get_item_metadata(item)
	if source is String:
		var layer := Layers.add_for(_spline, Looks.style(source))
		Actions.finish_overrides(step, "Add Layer", Masks.show_only(step, _spline, layer, _legs))
	else:
		var were_set := Masks.show(step, _spline, source, _legs, not is_item_checked(item))
		Actions.finish_overrides(step, "Toggle Layer at Points", were_set)


func _show_only(layer: int) -> void:
	var step := Step.new(_spline)
	Actions.finish_overrides(step, "Limit Layer", Masks.show_only(step, _spline, layer, _legs))
