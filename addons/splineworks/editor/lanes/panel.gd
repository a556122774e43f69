@tool
extends VBoxContainer
## The inspector's strip of a road's lanes, with its buttons and the selected lane's properties.

const Lanes := preload("lanes.gd")
const Strip := preload("strip.gd")
const Widgets := preload("../widgets.gd")

const REFRESH_SECONDS := 0.2

## The selected lane of each spline, by its instance id. Static, since the inspector often rebuilds
## its panels.
static var _selected: Dictionary[int, int] = {}

var strip: Strip
var adopt_button := Widgets.button("Edit Lanes", "Edit", "Give this road lanes of its own.")
var add_button := MenuButton.new()
var remove_button := Widgets.button("Remove", "Remove", "Remove the selected lane.")
var details := EditorInspector.new()

var _spline: MeshSpline


func _init(spline: MeshSpline = null) -> void:
	_spline = spline
	strip = Strip.new(spline)
	strip.selected = _selected.get(spline.get_instance_id(), -1) if spline != null else -1
	strip.selection_changed.connect(refresh)
	adopt_button.pressed.connect(func() -> void: Lanes.adopt(_spline))
	add_button.text = "Add Lane"
	add_button.icon = Widgets.icon("Add")
	add_button.tooltip_text = "Add a lane to the right of the selected one."
	add_button.flat = false
	add_button.theme_type_variation = &"InspectorActionButton"
	add_button.size_flags_horizontal = SIZE_EXPAND_FILL
	for kind in Lanes.KIND_NAMES:
		add_button.get_popup().add_item(kind)
	add_button.get_popup().index_pressed.connect(_add)
	remove_button.pressed.connect(func() -> void: Lanes.remove(_spline, strip.selected))
	details.vertical_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	var timer := Timer.new()
	timer.wait_time = REFRESH_SECONDS
	timer.autostart = true
	timer.timeout.connect(refresh)
	var buttons := Widgets.row([adopt_button, add_button, remove_button])
	for child: Node in [strip, buttons, details, timer]:
		add_child(child)


func _ready() -> void:
	refresh()


func refresh() -> void:
	if not is_instance_valid(_spline):
		return
	var count := _spline.lanes.size()
	strip.selected = mini(strip.selected, count - 1)
	_selected[_spline.get_instance_id()] = strip.selected
	strip.queue_redraw()
	adopt_button.visible = count == 0
	add_button.visible = count > 0
	add_button.disabled = count >= Lanes.MAX_LANES
	remove_button.visible = count > 0
	remove_button.disabled = strip.selected < 0
	var lane: SplineLane = _spline.lanes[strip.selected] if strip.selected >= 0 else null
	details.visible = lane != null
	if details.get_edited_object() != lane:
		details.edit(lane)


func _add(kind: int) -> void:
	strip.selected = strip.selected + 1 if strip.selected >= 0 else _spline.lanes.size()
	Lanes.add(_spline, strip.selected, kind)
	refresh()
