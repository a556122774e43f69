@tool
extends VBoxContainer
## The bake buttons, for one spline or for all that a manager holds.

const Actions := preload("actions.gd")
const Points := preload("../viewport/points.gd")
const Progress := preload("../manager/progress.gd")
const Widgets := preload("../widgets.gd")
const REFRESH_SECONDS := 0.25

var bake_button := Widgets.button("Bake", "Bake", "Save as plain meshes and nodes.")
var live_button := Widgets.button("Go Live", "Edit", "Switch the bake off and draw live again.")

var _folder_button := Widgets.button("", "Folder", "")
var _status := Widgets.note()
var _target: Node3D
var _progress: Progress
var _chosen_folder := ""


func _init(target: Node3D, progress: Progress) -> void:
	_target = target
	_progress = progress
	_folder_button.size_flags_horizontal = SIZE_FILL
	bake_button.pressed.connect(_bake)
	live_button.pressed.connect(func() -> void: Actions.go_live(_splines().filter(_is_baked)))
	_folder_button.pressed.connect(_ask_for_folder)
	add_child(Widgets.row([bake_button, live_button, _folder_button]))
	add_child(_status)
	EditorInterface.get_editor_undo_redo().history_changed.connect(refresh)
	EditorInterface.get_editor_undo_redo().version_changed.connect(refresh)
	var timer := Timer.new()
	timer.wait_time = REFRESH_SECONDS
	timer.autostart = true
	timer.timeout.connect(refresh)
	add_child(timer)
	refresh()


func refresh() -> void:
	if not is_instance_valid(_target):
		return
	var splines := _splines()
	var baked := splines.filter(_is_baked).size()
	var folder := _chosen_folder if _chosen_folder else Actions.folder_for(_target)
	bake_button.disabled = splines.is_empty()
	live_button.disabled = baked == 0
	_folder_button.tooltip_text = "Choose where to bake. Now: %s" % folder
	if not Points.is_spline(_target):
		bake_button.text = "Bake All"
		_status.text = "%d of %d baked. New bakes go in %s" % [baked, splines.size(), folder]
	elif splines.is_empty():
		_status.text = "Open this spline's own scene to bake it."
	elif baked == 0 or _chosen_folder:
		_status.text = "Bakes into %s" % folder
	else:
		_status.text = "Baked. Edits show after Bake or Go Live."


func choose_folder(folder: String) -> void:
	_chosen_folder = folder
	Actions.remember_folder(folder)
	refresh()


func _bake() -> void:
	# A manager leaves earlier bakes where they are.
	_bake_and_report(_splines(), _progress, _chosen_folder if Points.is_spline(_target) else "")
	_chosen_folder = ""


## Static, because the inspector may free the panel before the work ends.
static func _bake_and_report(
	splines: Array[MeshInstance3D], progress: Progress, folder: String
) -> void:
	var problem := await Actions.bake(splines, progress, folder)
	if not problem.is_empty():
		progress.report("Bake Failed", "%s\nNothing was changed." % problem)


func _ask_for_folder() -> void:
	var dialog := EditorFileDialog.new()
	dialog.file_mode = EditorFileDialog.FILE_MODE_OPEN_DIR
	dialog.title = "Choose a Folder for Bakes"
	dialog.dir_selected.connect(choose_folder)
	dialog.dir_selected.connect(dialog.queue_free.unbind(1))
	dialog.canceled.connect(dialog.queue_free)
	add_child(dialog)
	dialog.popup_file_dialog()


func _splines() -> Array[MeshInstance3D]:
	var splines: Array[MeshInstance3D] = []
	splines.assign([_target] if Points.is_spline(_target) else _target.call("get_splines"))
	return splines.filter(Actions.can_bake)


func _is_baked(spline: Node) -> bool:
	return spline.get("baked")
