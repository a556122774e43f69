@tool
extends VBoxContainer
## The bake buttons, for one spline or for all that a manager holds.

const Actions := preload("actions.gd")
const Family := preload("family.gd")
const Link := preload("link.gd")
const Progress := preload("../manager/progress.gd")
const Spline := preload("../spline.gd")
const Widgets := preload("../widgets.gd")
const REFRESH_SECONDS := 0.25
const DELETE_TIP := "Keep only the bake. Your own nodes under the splines move into it."

var bake_button := Widgets.button("Bake", "Bake", "Save as plain meshes and nodes.")
var live_button := Widgets.button("Go Live", "Edit", "Switch the bake off and draw live again.")
var delete_button := Widgets.button("Delete Sources", "Remove", DELETE_TIP)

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
	live_button.pressed.connect(func() -> void: Actions.go_live(_splines()))
	# Deferred, because the deletion frees the button.
	delete_button.pressed.connect(_delete, CONNECT_DEFERRED)
	_folder_button.pressed.connect(_ask_for_folder)
	add_child(Widgets.row([bake_button, live_button, _folder_button, delete_button]))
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
	if not is_instance_valid(_target) or not _target.is_inside_tree():
		return
	var splines := _splines()
	var baked := splines.filter(Spline.is_baked).size()
	var folder := _chosen_folder if _chosen_folder else Actions.folder_for(_target)
	bake_button.disabled = splines.is_empty()
	live_button.disabled = baked == 0
	delete_button.visible = baked > 0
	_folder_button.tooltip_text = "Choose where to bake. Now: %s" % folder
	if not Spline.is_bakeable(_target):
		bake_button.text = "Bake All"
		_status.text = "%d of %d baked. New bakes go in %s" % [baked, splines.size(), folder]
	elif splines.is_empty():
		_status.text = "Open this spline's own scene to bake it."
	elif baked == 0 or _chosen_folder:
		var others := Actions.with_family(splines).filter(Spline.is_spline).size()
		if Spline.is_spline(_target):
			others -= 1
		_status.text = "Bakes into " + folder
		if others > 0:
			_status.text += ", with %d connected spline%s" % [others, "s" if others > 1 else ""]
	elif not Link.record_of(_target).is_empty() and Link.bake_of(_target) == null:
		_status.text = "Its bake is missing, so nothing is drawn. Press Bake or Go Live."
	else:
		_status.text = "Baked. Edits show after Bake or Go Live."
		for other in Family.of(splines):
			if (
				Spline.is_spline(other)
				and not Actions.can_bake(other)
				and not Spline.is_baked(other)
			):
				_status.text += ' "%s" is still live: bake it in its own scene.' % other.name
				break


func choose_folder(folder: String) -> void:
	_chosen_folder = folder
	Actions.remember_folder(folder)
	refresh()


func _bake() -> void:
	# A manager leaves earlier bakes where they are.
	_bake_and_report(_splines(), _progress, _chosen_folder if Spline.is_bakeable(_target) else "")
	_chosen_folder = ""


## Static, because the inspector may free the panel before the work ends.
static func _bake_and_report(splines: Array[Node3D], progress: Progress, folder: String) -> void:
	var problem := await Actions.bake(splines, progress, folder)
	if not problem.is_empty():
		progress.report("Bake Failed", "%s\nNothing was changed." % problem)


func _delete() -> void:
	var reason := Actions.why_cannot_delete(_splines())
	Widgets.warn(reason)
	if reason.is_empty():
		Actions.delete_sources(_splines())


func _ask_for_folder() -> void:
	var dialog := EditorFileDialog.new()
	dialog.file_mode = EditorFileDialog.FILE_MODE_OPEN_DIR
	dialog.title = "Choose a Folder for Bakes"
	dialog.dir_selected.connect(choose_folder)
	dialog.dir_selected.connect(dialog.queue_free.unbind(1))
	dialog.canceled.connect(dialog.queue_free)
	add_child(dialog)
	dialog.popup_file_dialog()


func _splines() -> Array[Node3D]:
	var splines: Array[Node3D] = []
	var manager := _target as SplineManager
	splines.assign(manager.get_splines() if manager else [_target])
	return splines.filter(Actions.can_bake)
