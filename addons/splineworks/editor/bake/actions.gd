@tool
extends RefCounted
## Baking splines and making them live again, each as one undo step.

const Assets := preload("assets.gd")
const Files := preload("files.gd")
const Job := preload("job.gd")
const Link := preload("link.gd")
const Merge := preload("merge.gd")
const Progress := preload("../manager/progress.gd")
const DEFAULT_FOLDER := "res://baked"


## Where the spline was last baked, or else the folder that the user last chose in this project.
static func folder_for(spline: Node) -> String:
	var record := Link.record_of(spline)
	if not record.is_empty():
		return record.folder.get_base_dir()
	var settings := EditorInterface.get_editor_settings()
	return settings.get_project_metadata("splineworks", "bake_folder", DEFAULT_FOLDER)


static func remember_folder(folder: String) -> void:
	EditorInterface.get_editor_settings().set_project_metadata("splineworks", "bake_folder", folder)


## A spline inside an instanced scene is baked in that scene, where the result can be saved.
static func can_bake(spline: Node) -> bool:
	return Link.scene_of(spline) == EditorInterface.get_edited_scene_root()


## Bakes all of the splines or none. With no folder, each uses its own.
## Returns what went wrong, or nothing.
static func bake(splines: Array[MeshInstance3D], progress: Progress, folder := "") -> String:
	if splines.is_empty() or not progress.begin("Baking"):
		return ""
	var jobs: Array[Job] = []
	var problem := ""
	for index in splines.size():
		if not _all_in_scene(splines) or progress.cancelled or not problem.is_empty():
			break
		var job := Job.new(splines[index])
		var spline_name := job.spline.name
		var target := folder_for(job.spline) if folder.is_empty() else folder.simplify_path()
		var pause := func(done: float) -> bool:
			return await progress.step(spline_name, (index + done) / splines.size())
		jobs.append(job)
		problem = _folder_problem(target)
		if problem.is_empty():
			problem = await job.write(target, pause)
		if not problem.is_empty():
			problem = "%s: %s" % [spline_name, problem]
	if problem.is_empty() and not _all_in_scene(splines):
		problem = "The scene changed during the bake."
	if problem.is_empty() and not progress.cancelled:
		_commit(jobs)
	else:
		for job in jobs:
			job.abandon()
	progress.end()
	return problem


## The baked nodes are switched off and not deleted, so that the next bake keeps the user's work.
static func go_live(splines: Array[MeshInstance3D]) -> void:
	if splines.is_empty():
		return
	var undo := EditorInterface.get_editor_undo_redo()
	undo.create_action("Make Spline Live", UndoRedo.MERGE_DISABLE, splines[0])
	for spline in splines:
		var merge := Merge.new(Link.scene_of(spline))
		var baked := Link.bake_of(spline)
		merge.change(spline, "baked", false)
		if baked:
			merge.change(baked, "visible", false)
			# This takes its bodies out of the physics world.
			merge.change(baked, "process_mode", Node.PROCESS_MODE_DISABLED)
	undo.commit_action()


## Call after a save, when the scene on disk has stopped needing them.
static func remove_stale_files(scene: Node) -> void:
	for node: Node in [scene] + scene.find_children("*", "MeshInstance3D"):
		var record := Link.record_of(node)
		if record.get("scene") == scene.scene_file_path and can_bake(node):
			Files.new(record.id, record.folder, record.scene).remove_all_but(record.files)


static func _commit(jobs: Array[Job]) -> void:
	var undo := EditorInterface.get_editor_undo_redo()
	undo.create_action("Bake Spline", UndoRedo.MERGE_DISABLE, jobs[0].spline)
	for job in jobs:
		job.record()
	undo.commit_action()


static func _all_in_scene(splines: Array[MeshInstance3D]) -> bool:
	for spline: Variant in splines:
		if not (is_instance_valid(spline) and spline.is_inside_tree() and can_bake(spline)):
			return false
	return true


static func _folder_problem(folder: String) -> String:
	if not folder.begins_with("res://") or ".." in folder.split("/"):
		return "%s is not a folder of this project." % folder
	if (folder + "/").begins_with(Assets.addon_folder()):
		return "A bake cannot be kept inside the addon's folder."
	return ""
