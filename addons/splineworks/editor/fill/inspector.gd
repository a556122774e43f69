@tool
extends EditorInspectorPlugin
## Puts buttons and a progress bar above a PipeFill's properties.

const Actions := preload("actions.gd")
const Widgets := preload("../widgets.gd")


func _can_handle(object: Object) -> bool:
	return object is PipeFill


func _parse_begin(object: Object) -> void:
	var buttons: Array[Control] = []
	var add := func(text: String, tooltip: String, action: Callable) -> void:
		var button := Widgets.button(text, "", tooltip)
		button.pressed.connect(action.bind(object))
		buttons.append(button)
	add.call("Another Seed", "Fill the room another way.", Actions.try_another_seed)
	add.call("Fit to Room", "Move the box's sides out to the walls.", Actions.fit_to_room)
	add.call("Add Keep-Out", "Add a box for a door or a walkway.", Actions.add_keep_out)
	add.call("Add Outlet", "Add a place that must have a pipe.", Actions.add_outlet)
	add.call("Make Editable", "Turn the result into ordinary pipes.", Actions.make_editable)
	add_custom_control(Widgets.row(buttons))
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
