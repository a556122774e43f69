@tool
extends VBoxContainer
## A SplineManager's totals and buttons.

const BakePanel := preload("../bake/panel.gd")
const Progress := preload("progress.gd")
const Spline := preload("../spline.gd")
const Widgets := preload("../widgets.gd")

var totals := Label.new()
var rebuild_button := Widgets.button("Rebuild", "", "Build every spline again.")
var clear_button := Widgets.button("Clear", "", "Remove the meshes until the next change.")
var preview_button := Widgets.button("Preview", "", "Draw only lines in the editor.")
var bake_panel: BakePanel

var _manager: SplineManager


func _init(manager: SplineManager, progress: Progress) -> void:
	_manager = manager
	bake_panel = BakePanel.new(manager, progress)
	totals.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	preview_button.toggle_mode = true
	rebuild_button.pressed.connect(func() -> void: _rebuild(manager.get_splines(), progress))
	clear_button.pressed.connect(_clear)
	preview_button.toggled.connect(_set_preview)
	add_child(totals)
	add_child(Widgets.row([rebuild_button, clear_button, preview_button]))
	add_child(bake_panel)
	var timer := Timer.new()
	timer.wait_time = BakePanel.REFRESH_SECONDS
	timer.autostart = true
	timer.timeout.connect(refresh)
	add_child(timer)
	refresh()


func refresh() -> void:
	if not is_instance_valid(_manager):
		return
	var lines: Array[String] = [
		"Splines: " + _with_commas(_manager.get_splines().size()),
		"Vertices: " + _with_commas(_manager.get_vertex_count()),
		"Triangles: " + _with_commas(_manager.get_triangle_count()),
	]
	totals.text = "\n".join(lines)
	preview_button.set_pressed_no_signal(_manager.preview_only)


## Static, because the inspector may free the panel before the work ends.
static func _rebuild(splines: Array[MeshInstance3D], progress: Progress) -> void:
	if not progress.begin("Rebuilding"):
		return
	for index in splines.size():
		var subject := String(splines[index].name) if is_instance_valid(splines[index]) else ""
		if not await progress.step(subject, float(index) / splines.size()):
			break
		if is_instance_valid(splines[index]):
			Spline.rebuild(splines[index])
	progress.end()


func _clear() -> void:
	var undo := EditorInterface.get_editor_undo_redo()
	undo.create_action("Clear Splines", UndoRedo.MERGE_DISABLE, _manager)
	undo.add_do_method(_manager, "clear_all")
	undo.add_undo_method(_manager, "rebuild_all")
	undo.commit_action()


func _set_preview(enabled: bool) -> void:
	var undo := EditorInterface.get_editor_undo_redo()
	undo.create_action("Preview Splines", UndoRedo.MERGE_DISABLE, _manager)
	undo.add_do_property(_manager, "preview_only", enabled)
	undo.add_undo_property(_manager, "preview_only", _manager.preview_only)
	undo.commit_action()


## A number with commas between its thousands.
static func _with_commas(count: int) -> String:
	var digits := str(count)
	for place in range(digits.length() - 3, 0, -3):
		digits = digits.insert(place, ",")
	return digits
