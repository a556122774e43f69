@tool
extends PopupPanel
## A popup of thumbnails from which the user picks the style or kit of a new spline.

signal picked(path: String)

const Looks := preload("../style/looks.gd")
const Models := preload("../kit/models.gd")
const Presets := preload("../presets.gd")
const Thumbnails := preload("thumbnails.gd")
const TileModels := preload("../style/tile_models.gd")
const Widgets := preload("../widgets.gd")

## In pixels, before the editor's scale.
const SIZE := Vector2(570, 420)
const DROP_HINT := "To draw with your own pipes or walls, drop them on the palette's button."

var items := ItemList.new()
var filter := LineEdit.new()

var _thumbnails := Thumbnails.new()
var _is_rendering := false


func _init() -> void:
	var scale := EditorInterface.get_editor_scale()
	filter.placeholder_text = "Filter Looks"
	filter.right_icon = Widgets.icon("Search")
	filter.text_changed.connect(_fill.unbind(1))
	filter.text_submitted.connect(_pick_first.unbind(1))
	items.icon_mode = ItemList.ICON_MODE_TOP
	items.max_columns = 0
	items.fixed_icon_size = Thumbnails.SIZE * scale
	items.fixed_column_width = roundi(Thumbnails.SIZE.x * scale)
	items.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	items.size_flags_vertical = Control.SIZE_EXPAND_FILL
	items.item_clicked.connect(_on_item_clicked)
	items.item_activated.connect(_pick)
	var box := VBoxContainer.new()
	box.custom_minimum_size = SIZE * scale
	box.add_child(filter)
	box.add_child(items)
	var hint := Widgets.note(DROP_HINT)
	# With no width yet, it would wrap at every letter, and the popup would keep that height.
	hint.custom_minimum_size.x = box.custom_minimum_size.x
	box.add_child(hint)
	accept_drops_on(items)
	add_child(box)
	add_child(_thumbnails)


func open_under(control: Control) -> void:
	filter.clear()
	_fill()
	popup(Rect2i(control.get_screen_position() + Vector2.DOWN * control.size.y, Vector2i.ZERO))
	filter.grab_focus()


## Models that are dropped on the control become a new kit or wall, which is picked.
func accept_drops_on(control: Control) -> void:
	control.set_drag_forwarding(Callable(), can_drop, drop)


func can_drop(_at: Vector2, data: Variant) -> bool:
	return EditorInterface.get_edited_scene_root() != null and not Models.dragged(data).is_empty()


func drop(_at: Vector2, data: Variant) -> void:
	var paths := Models.dragged(data)
	var is_wall := TileModels.are_a_wall(paths)
	var path := Models.save_look(
		TileModels.style(paths) if is_wall else Models.kit_of(paths), paths
	)
	if not path.is_empty():
		hide()
		picked.emit(path)


func _fill() -> void:
	items.clear()
	var kits := Looks.paths("PipeKit")
	for path: String in [""] + kits + Looks.paths("SplineStyle"):
		if filter.text.is_empty() or Looks.title(path).containsn(filter.text):
			var is_pipe := path.is_empty() or path in kits
			var icon := Presets.get_icon("pipe_spline" if is_pipe else "mesh_spline")
			var picture := _thumbnails.cached(path)
			var item := items.add_item(Looks.title(path), picture if picture else icon)
			items.set_item_metadata(item, path)
			items.set_item_tooltip(item, path if path else "A plain pipe, with no kit")
	_render_thumbnails.call_deferred()


## Renders the missing thumbnails one at a time, for as long as the palette is open.
func _render_thumbnails() -> void:
	var tried: Array[String] = []
	var item := 0
	while not _is_rendering and visible and item < items.item_count:
		var path: String = items.get_item_metadata(item)
		if _thumbnails.cached(path) == null and path not in tried:
			tried.append(path)
			_is_rendering = true
			await _thumbnails.render(path)
			_is_rendering = false
			# The filter may have changed meanwhile.
			item = 0
			continue
		if _thumbnails.cached(path) != null:
			items.set_item_icon(item, _thumbnails.cached(path))
		item += 1


func _on_item_clicked(item: int, _at: Vector2, button: MouseButton) -> void:
	if button == MOUSE_BUTTON_LEFT:
		_pick(item)


## A text box reports its changes late, so the last letters may not have filtered the list yet.
func _pick_first() -> void:
	_fill()
	_pick(0)


func _pick(item: int) -> void:
	if visible and item < items.item_count:
		hide()
		picked.emit(items.get_item_metadata(item))
