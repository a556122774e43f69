@tool
extends EditorInspectorPlugin
## Puts buttons and a progress bar above a PipeFill's properties.

const Actions := preload("actions.gd")
const Widgets := preload("../widgets.gd")


func _can_handle(object: Object) -> bool:
	return object is PipeFill


func _parse_begin(object: Object) -> void:
	var entries: Array[Array] = []
	entries.append(["Another Seed", "Fill the room another way.", Actions.try_another_seed])
	entries.append(["Fit to Room", "Move the box's sides out to the walls.", Actions.fit_to_room])
	entries.append(["Add Keep-Out", "Add a box for a door or a walkway.", Actions.add_keep_out])
	entries.append(["Add Outlet", "Add a place that must have a pipe.", Actions.add_outlet])
	entries.append(["Make Editable", "Turn the result into ordinary pipes.", Actions.make_editable])
	add_custom_control(Widgets.actions(object, entries))
	var bar := ProgressBar.new()
	var timer := Timer.new()
	timer.wait_time = 0.05
	timer.autostart = true
	timer.timeout.connect(_show_progress.bind(bar, object.get_instance_id()))
	bar.add_child(timer)
	bar.modulate.a = 0.0
	add_custom_control(bar)


## The bar keeps its room, so that the properties do not move under the mouse.
static func _show_progress(bar: ProgressBar, id: int) -> void:
	var fill := instance_from_id(id) as PipeFill
	bar.ratio = fill.get_progress() if fill else 1.0
	bar.modulate.a = float(bar.ratio > 0.0 and bar.ratio < 1.0)
