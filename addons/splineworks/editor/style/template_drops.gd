@tool
extends Control
## Lets models be dropped on the inspector's Templates. The engine's own array takes a file only if
## it is of every class that the array allows.

const Models := preload("../kit/models.gd")

var _tiles: SplineTiles


func _init(tiles: SplineTiles = null) -> void:
	_tiles = tiles
	hide()


func _notification(what: int) -> void:
	if (
		what != NOTIFICATION_DRAG_BEGIN
		or not _can_drop(Vector2.ZERO, get_viewport().gui_get_drag_data())
	):
		return
	for editor: EditorProperty in get_parent().find_children("*", "EditorProperty", true, false):
		if editor.get_edited_object() == _tiles and editor.get_edited_property() == &"templates":
			_take_drops(editor, editor)


## Each element's own picker goes on taking a model in place of its own.
func _take_drops(control: Control, editor: EditorProperty) -> void:
	if control == editor or (control is Button and (control as Button).text != ""):
		control.set_drag_forwarding(Callable(), _can_drop, _drop.bind(editor))
	for child in control.get_children():
		if child is Control and child is not EditorProperty:
			_take_drops(child, editor)


func _can_drop(_at: Vector2, data: Variant) -> bool:
	return not Models.dragged(data).is_empty()


func _drop(_at: Vector2, data: Variant, editor: EditorProperty) -> void:
	var templates := _tiles.templates.duplicate()
	for path in Models.dragged(data):
		templates.append(load(path))
	editor.emit_changed(&"templates", templates)
