@tool
extends Tree
## A style's layers by name, to choose, hide, rename and drag into order. Files can be dropped in.

signal models_dropped(paths: PackedStringArray)

const Copies := preload("copies.gd")
const Layers := preload("layers.gd")
const Looks := preload("looks.gd")
const Models := preload("../kit/models.gd")
const NewLayers := preload("new_layers.gd")
const Presets := preload("../presets.gd")
const Widgets := preload("../widgets.gd")

var style: SplineStyle


func _init() -> void:
	hide_root = true
	hide_folding = true
	allow_reselect = true
	scroll_horizontal_enabled = false
	scroll_vertical_enabled = false
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	button_clicked.connect(toggle.unbind(3))
	item_activated.connect(edit_selected.bind(true))
	# Deferred, because the change replaces the item.
	item_edited.connect(_rename, CONNECT_DEFERRED)


static func is_layer(resource: Resource) -> bool:
	return resource is SplineStyle or (resource != null and resource.get_class() in NewLayers.TIPS)


## The index of the selected layer, or -1.
func selected_index() -> int:
	return get_selected().get_index() if get_selected() != null else -1


func show_layers(selected: Resource) -> void:
	clear()
	create_item()
	for layer: Resource in style.layers:
		var item := create_item()
		item.set_text(0, Copies.title(layer))
		if is_layer(layer):
			var is_enabled: bool = layer.get(&"enabled")
			var eye := Widgets.icon("GuiVisibilityVisible" if is_enabled else "GuiVisibilityHidden")
			item.set_icon(0, Presets.get_icon(layer.get_class().to_snake_case()))
			item.set_tooltip_text(0, layer.resource_path if Copies.is_file(layer) else "")
			item.add_button(0, eye, -1, false, "Show or hide this layer")
		if layer != null and layer == selected and get_selected() == null:
			item.select(0)


func toggle(item: TreeItem) -> void:
	var layer: Resource = style.layers[item.get_index()]
	Layers.change(layer, &"enabled", not layer.get(&"enabled"), "Toggle Layer")


func _rename() -> void:
	var layer: Resource = style.layers[selected_index()] if selected_index() >= 0 else null
	if layer != null:
		Layers.change(layer, &"resource_name", get_selected().get_text(0), "Rename Layer")


func _get_drag_data(at: Vector2) -> Variant:
	var item := get_item_at_position(at)
	if item == null:
		return null
	var preview := Label.new()
	preview.text = item.get_text(0)
	set_drag_preview(preview)
	return {type = "spline_layer", style = style, index = item.get_index()}


func _can_drop_data(_at: Vector2, data: Variant) -> bool:
	var is_own := data is Dictionary and is_same((data as Dictionary).get("style"), style)
	drop_mode_flags = DROP_MODE_INBETWEEN if is_own else DROP_MODE_DISABLED
	return is_own or not _layer_files(data).is_empty() or not Models.dragged(data).is_empty()


func _drop_data(at: Vector2, data: Variant) -> void:
	if not Models.dragged(data).is_empty():
		models_dropped.emit(Models.dragged(data))
	for path in _layer_files(data):
		Layers.add(style, Looks.style(path) if load(path) is SplineStyle else load(path))
	if (data as Dictionary).has("index"):
		var item := get_item_at_position(at)
		var gap := style.layers.size()
		if item != null:
			var is_below := get_drop_section_at_position(at) > 0
			gap = item.get_index() + 1 if is_below else item.get_index()
		# Taking the layer out moves every later gap up by one.
		if gap > data.index:
			gap -= 1
		Layers.move(style, data.index, gap)


func _layer_files(data: Variant) -> Array[String]:
	var paths: Array[String] = []
	if data is not Dictionary:
		return paths
	for path: String in (data as Dictionary).get("files", []):
		var type := EditorInterface.get_resource_filesystem().get_file_type(path)
		if (type == "SplineStyle" or type in NewLayers.TIPS) and path != style.resource_path:
			paths.append(path)
	return paths
