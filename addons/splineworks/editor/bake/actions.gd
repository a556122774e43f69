@tool
extends RefCounted
## Baking splines, making them live again and deleting them, each as one undo step.

const EditedScene := preload("../edited_scene.gd")
const Edits := preload("../edits/edits.gd")
const Family := preload("family.gd")
const Files := preload("files.gd")
const Job := preload("job.gd")
const Link := preload("link.gd")
const Merge := preload("merge.gd")
const PermanentStamps := preload("../terrain/permanence.gd")
const Presets := preload("../presets.gd")
const Progress := preload("../manager/progress.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")
const Widgets := preload("../widgets.gd")
const DEFAULT_FOLDER := "res://baked"
const NO_GROUND := (
	"This scene has no shaped ground to keep the beds. "
	+ "If a level that holds it has, undo this and press Forget Base there first."
)


## The folder that the spline was last baked in, or else the one last chosen in this project.
static func folder_for(spline: Node) -> String:
	var record := Link.record_of(spline)
	if not record.is_empty():
		return str(record.folder).get_base_dir()
	var settings := EditorInterface.get_editor_settings()
	return settings.get_project_metadata("splineworks", "bake_folder", DEFAULT_FOLDER)


static func remember_folder(folder: String) -> void:
	EditorInterface.get_editor_settings().set_project_metadata("splineworks", "bake_folder", folder)


## A spline inside an instanced scene is baked in that scene, where the result can be saved.
static func can_bake(spline: Node) -> bool:
	return Link.scene_of(spline) == EditorInterface.get_edited_scene_root()


## The splines and those connected to them, except any that cannot be baked in this scene.
static func with_family(splines: Array[Node3D]) -> Array[Node3D]:
	return Family.of(splines).filter(can_bake)


## Bakes all of the splines and their families, or none. With no `folder`, each uses its own.
## Returns an error message, which is empty on success.
static func bake(chosen: Array[Node3D], progress: Progress, folder := "") -> String:
	var splines := with_family(chosen)
	if splines.is_empty() or not progress.begin("Baking"):
		return ""
	# The batches come first, since they say which splines need no chunks of their own.
	var batchers := Family.batchers_of(splines)
	for manager in batchers:
		splines.push_front(manager)
	var batched := {}
	var jobs: Array[Job] = []
	var problem := ""
	for index in splines.size():
		if not _all_in_scene(splines) or progress.cancelled or not problem.is_empty():
			break
		var job := Job.new(splines[index])
		job.batched = batched
		if job.spline is SplineManager:
			job.members.assign(batchers[job.spline as SplineManager])
		var spline_name := job.spline.name
		var target := folder_for(job.spline) if folder.is_empty() else folder.simplify_path()
		var pause := func(done: float) -> bool:
			return await progress.step(spline_name, (index + done) / splines.size())
		jobs.append(job)
		problem = _folder_problem(target)
		if problem.is_empty():
			problem = _inheritance_problem(job.spline)
		if problem.is_empty():
			problem = _instance_problem(job.spline)
		if problem.is_empty():
			problem = await job.write(target, pause)
			# Only a spline that the user chose is expected to have something to bake.
			if job.is_empty() and (job.spline not in chosen or job.spline is SplineNetwork):
				job.abandon()
				jobs.pop_back()
				problem = ""
		if not problem.is_empty():
			problem = "%s: %s" % [spline_name, problem]
	if problem.is_empty() and not _all_in_scene(splines):
		problem = "The scene changed during the bake."
	if problem.is_empty() and not progress.cancelled and not jobs.is_empty():
		_commit(jobs)
	else:
		for job in jobs:
			job.abandon()
	progress.end()
	return problem


## The baked nodes are switched off and not deleted, so that the next bake keeps the user's work.
static func go_live(splines: Array[Node3D]) -> void:
	if splines.is_empty():
		return
	var undo := EditorInterface.get_editor_undo_redo()
	undo.create_action("Make Spline Live", UndoRedo.MERGE_DISABLE, splines[0])
	var sources: Array[Node3D] = with_family(splines).filter(Spline.is_baked)
	for source: Node3D in sources + Family.batchers_of(sources).keys():
		var merge := Merge.new(Link.scene_of(source))
		var baked := Link.bake_of(source)
		if source is not SplineManager:
			merge.change(source, "baked", false)
		if baked:
			merge.change(baked, "visible", false)
			# This takes its bodies out of the physics world.
			merge.change(baked, "process_mode", Node.PROCESS_MODE_DISABLED)
	undo.commit_action()


## Why the splines and their families cannot be deleted yet. Empty if they can.
static func why_cannot_delete(splines: Array[Node3D]) -> String:
	for spline in Family.of(splines):
		if spline.owner == null:
			return "The scene's root cannot be deleted. Change its type to Node3D."
		var has_bake := Spline.is_baked(spline) and Link.bake_of(spline) != null
		if not can_bake(spline) or (not has_bake and _has_geometry(spline)):
			return '"%s" is not baked in this scene.' % spline.name
		var reason := EditedScene.why_cannot_remove(spline)
		if not reason.is_empty():
			return reason
		if has_bake and Link.outermost_spline(Link.bake_of(spline)) != Link.bake_of(spline):
			return 'The bake of "%s" is inside a spline. Bake again to move it out.' % spline.name
	return ""


## Deletes the splines, and keeps their bakes and their stamps in the terrain. The user's own nodes
## move into the bakes, and keep their global transforms.
static func delete_sources(chosen: Array[Node3D]) -> void:
	var splines := Family.of(chosen)
	var step := Step.new()
	for terrain in PermanentStamps.terrains():
		var problem := PermanentStamps.keep_stamps(step, terrain, splines)
		if not problem.is_empty():
			step.finish("", problem)
			return
	var bakes: Array[Node] = []
	for spline in splines:
		var baked := Link.bake_of(spline)
		bakes.append(baked if baked else Link.parent_for(spline))
		step.include(spline)
		step.watch_children(bakes[-1])
	for index in splines.size():
		for user_node in Family.user_nodes_under(splines[index]):
			var name := user_node.name
			step.watch(user_node)
			user_node.reparent(bakes[index])
			user_node.name = name
	for spline in splines:
		if spline.is_inside_tree():
			Edits.remove_node(spline)
	if not step.commit("Delete Baked Splines"):
		return
	if PermanentStamps.terrains().is_empty() and splines.any(_has_ground_layer):
		Widgets.warn(NO_GROUND)


## Deletes the files of earlier bakes. Call after a save, when the scene on disk no longer needs
## them.
static func remove_stale_files(scene: Node) -> void:
	for node: Node in [scene] + scene.find_children("*", "Node3D"):
		var record := Link.record_of(node)
		if record.get("scene") == scene.scene_file_path and can_bake(node):
			Files.new(record.id, record.folder, record.scene).remove_all_but(record.files)


static func _has_ground_layer(spline: Node3D) -> bool:
	return spline is MeshSpline and PermanentStamps.shapes_ground((spline as MeshSpline).style)


static func _has_geometry(source: Node3D) -> bool:
	if source is SplineNetwork:
		return not (source as SplineNetwork).get_junctions().is_empty()
	return Spline.length(source) > 0.0


static func _commit(jobs: Array[Job]) -> void:
	var undo := EditorInterface.get_editor_undo_redo()
	undo.create_action("Bake Spline", UndoRedo.MERGE_DISABLE, jobs[0].spline)
	for job in jobs:
		job.record()
	undo.commit_action()


## The user can delete a spline or switch scenes while a bake is paused between frames.
static func _all_in_scene(splines: Array[Node3D]) -> bool:
	for spline: Variant in splines:
		if not is_instance_valid(spline):
			return false
		if not (spline as Node).is_inside_tree() or not can_bake(spline):
			return false
	return true


## Refuses to replace an inherited bake: the new one may have fewer nodes, and this scene could not
## save their removal.
static func _inheritance_problem(spline: Node3D) -> String:
	var baked := Link.bake_of(spline)
	if baked == null:
		return ""
	var source := EditedScene.source_of(baked.get_parent(), baked.name, baked.owner)
	if source.is_empty():
		return ""
	return "Its bake comes from %s. Bake it there, or go live here." % source


## Refuses to bake only part of an instanced scene, whose other splines could not save theirs here.
static func _instance_problem(spline: Node3D) -> String:
	if spline is SplineManager:
		return ""
	for inner: Node3D in spline.find_children("*", "MeshInstance3D").filter(Spline.is_spline):
		if inner.owner == spline and not can_bake(inner) and not Spline.is_baked(inner):
			return (
				'It holds "%s", which can only be baked in %s. Bake it there.'
				% [inner.name, spline.scene_file_path]
			)
	return ""


static func _folder_problem(folder: String) -> String:
	if not folder.begins_with("res://") or ".." in folder.split("/"):
		return "%s is not a folder of this project." % folder
	if (folder + "/").begins_with(Presets.addon_folder()):
		return "A bake cannot be kept inside the addon's folder."
	return ""
