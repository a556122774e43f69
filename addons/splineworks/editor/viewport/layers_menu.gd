@tool
extends PopupMenu
## The menu that shows, hides and adds layers, and shows and hides lanes, on the legs between the
## selected points.

const Actions := preload("actions.gd")
const Copies := preload("../style/copies.gd")
const Lanes := preload("../lanes/lanes.gd")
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
	for layer in mini(layers.size(), Masks.MAX_LAYERS):
		_add_part(titles[layer], Masks.layer(_spline, layer))
	if not _spline.lanes.is_empty() or (_spline.style and _spline.style._has_lanes()):
		add_separator("Lanes, from the left")
		var lanes := _spline._get_lanes()
		for lane in mini(lanes.size(), Lanes.MAX_LANES):
			_add_part(Lanes.title(lanes[lane], lane), Masks.lane(lane))
	if only_here.item_count > 0:
		add_submenu_node_item("Only Here", only_here)
	if layers.size() < Masks.MAX_LAYERS:
		add_separator("Add Here")
		for path in Looks.paths("SplineStyle"):
			if Looks.title(path) not in titles:
				add_check_item(Looks.title(path))
				set_item_metadata(-1, path)
	popup(Rect2i(control.get_screen_position() + Vector2.DOWN * control.size.y, Vector2i.ZERO))


func _add_part(label: String, part: Masks.Part) -> void:
	add_check_item(label)
	set_item_checked(-1, Masks.hidden(_spline, _legs, part.property) & part.bit == 0)
	set_item_metadata(-1, part)
	only_here.add_item(label)
	only_here.set_item_metadata(-1, part)


## An item's metadata is a layer or a lane, or the path of a style to add.
func _on_item_pressed(item: int) -> void:
	var step := Step.new(_spline)
	var source: Variant = get_item_metadata(item)
	if source is String:
		var layer := Masks.layer(_spline, Layers.add_for(_spline, Looks.style(source)))
		Actions.finish_overrides(step, "Add Layer", Masks.show_only(step, _spline, layer, _legs))
	else:
		var were_set := Masks.show(step, _spline, source, _legs, not is_item_checked(item))
		Actions.finish_overrides(step, "Toggle Layer at Points", were_set)


func _show_only(item: int) -> void:
	var step := Step.new(_spline)
	var part: Masks.Part = only_here.get_item_metadata(item)
	Actions.finish_overrides(step, "Limit Layer", Masks.show_only(step, _spline, part, _legs))
