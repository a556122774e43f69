@tool
extends PanelContainer
## A card for each of a kit's pieces. Models and folders can be dropped on it.

const Card := preload("card.gd")
const Copies := preload("../style/copies.gd")
const Models := preload("models.gd")
const Widgets := preload("../widgets.gd")

const HINT := "Drop pipe models here, or a folder of them."

var cards := HFlowContainer.new()

var _kit: PipeKit
var _note := Widgets.note()
## The pieces and their measurements as they are shown. Only ever compared.
var _shown: Array = []


func _init(kit: PipeKit = null) -> void:
	_kit = kit
	var look := EditorInterface.get_editor_theme().get_stylebox(&"panel", &"ItemList")
	add_theme_stylebox_override(&"panel", look)
	_note.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	cards.alignment = FlowContainer.ALIGNMENT_CENTER
	var box := VBoxContainer.new()
	box.add_child(cards)
	box.add_child(_note)
	add_child(box)
	if kit != null:
		kit.changed.connect(_refresh, CONNECT_DEFERRED)
		# A template's own changes are not the kit's.
		var history := EditorInterface.get_editor_undo_redo()
		history.history_changed.connect(_refresh, CONNECT_DEFERRED)
		history.version_changed.connect(_refresh, CONNECT_DEFERRED)
		_refresh()


func _can_drop_data(_at: Vector2, data: Variant) -> bool:
	return not Models.dragged(data).is_empty()


func _drop_data(_at: Vector2, data: Variant) -> void:
	Models.add(_kit, Models.dragged(data))


func _refresh() -> void:
	var pieces := _kit.get_pieces()
	if _shown == [_kit.pieces, pieces]:
		return
	_shown = [_kit.pieces.duplicate(), pieces]
	for card in cards.get_children():
		card.free()
	var lines := PackedStringArray()
	for index in pieces.size():
		var card := Card.new(_kit.pieces[index], pieces[index])
		card.removed.connect(Models.remove.bind(_kit, index), CONNECT_DEFERRED)
		cards.add_child(card)
		if pieces[index].warning:
			lines.append("%s: %s" % [Copies.title(_kit.pieces[index]), pieces[index].warning])
	lines.append(HINT)
	_note.text = "\n".join(lines)
