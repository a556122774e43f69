@tool
extends EditorInspectorPlugin
## Puts buttons and a progress bar above a PipeFill's properties.

const Actions := preload("actions.gd")
const Widgets := preload("../widgets.gd")

const REFRESH_SECONDS := 0.05


func _can_handle(object: Object) -> bool:
	return object is PipeFill


func _parse_begin(object: Object) -> void:
	var row := HFlowContainer.new()
	var add := func(text: String, tooltip: String, action: Callable) -> void:
		row.add_child(Widgets.action_button(text, tooltip, action.bind(object)))
	add.call("Another Seed", "Fill the room another way.", Actions.try_another_seed)
	add.call("Fit to Room", "Move the box's sides out to the walls.", Actions.fit_to_room)
	add.call("Add Keep-Out", "Add a box for a door or a walkway.", Actions.add_keep_out)
	add.call("Add Outlet", "Add a place that must have a pipe.", Actions.add_outlet)
	add.call("Make Editable", "Turn the result into ordinary pipes.", Actions.make_editable)
	add_custom_control(row)
	var bar := ProgressBar.new()
	var timer := Timer.new()
	timer.wait_time = REFRESH_SECONDS
	timer.autostart = true
	timer.timeout.connect(_show_progress.bind(bar, object.get_instance_id()))
	bar.add_child(timer)
	bar.modulate.a = 0.0
	add_custom_control(bar)


## An idle bar is transparent and not hidden, so that the properties do not move under the mouse.
static func _show_progress(bar: ProgressBar, id: int) -> void:
	var fill := instance_from_id(id) as PipeFill
	bar.ratio = fill.get_progress() if fill else 1.0
	var is_working := bar.ratio > 0.0 and bar.ratio < 1.0
	bar.modulate.a = 1.0 if is_working else 0.0
