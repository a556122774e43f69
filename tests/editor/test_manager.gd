@tool
extends "inspector_suite.gd"

const Actions := preload(EDITOR + "bake/actions.gd")

var manager: SplineManager
var splines: Array[Node3D] = []


func test_totals_follow_clear_and_rebuild() -> void:
	await _set_up()
	var triangles := manager.get_triangle_count()
	await press(manager, "Clear")
	await seconds(0.4)
	check("Triangles: 0" in control("manager/panel.gd").totals.text)
	await undo()
	check_eq(manager.get_triangle_count(), triangles)
	await redo()
	await press(manager, "Rebuild")
	await seconds(0.4)
	var totals: String = control("manager/panel.gd").totals.text.replace(",", "")
	check(triangles > 0 and "Triangles: %d" % triangles in totals, totals)


func test_preview_is_one_step() -> void:
	await _set_up()
	await press(manager, "Preview")
	check(manager.preview_only and manager.get_triangle_count() == 0)
	await undo()
	check(not manager.preview_only and manager.get_triangle_count() > 0)


func test_baking_all_is_one_step() -> void:
	await _set_up()
	var triangles := manager.get_triangle_count()
	await press(manager, "Bake All")
	check_eq([manager.get_triangle_count(), triangles_under(manager)], [0, triangles])
	await undo()
	check_eq([manager.get_child_count(), manager.get_triangle_count()], [3, triangles])
	await redo()
	await press(manager, "Go Live")
	check_eq(manager.get_triangle_count(), triangles)


func test_a_batched_manager_is_baked_as_its_batches() -> void:
	await _set_up()
	manager.batched = true
	var triangles := manager.get_triangle_count()
	await press(splines[0], "Bake")
	var batches: Node3D = scene.find_child("*Batches")
	check(splines.all(func(spline): return spline.baked) and manager.find_children("Chunk*") == [])
	check_eq([batches.get_child_count(), triangles_under(batches)], [1, triangles])
	await undo()
	check(not batches.is_inside_tree() and not splines[1].baked)
	await redo()
	await press(manager, "Go Live")
	check(not batches.visible and manager.get_triangle_count() == triangles)
	manager.batched = false
	await press(manager, "Bake All")
	check_eq([batches.get_child_count(), manager.find_children("Chunk*").size()], [0, 3])
	manager.batched = true
	await press(manager, "Bake All")
	await press(manager, "Delete Sources")
	await save_scene()
	var saved := own(from_disk())
	check_eq([saved.find_children("*", "PipeSpline"), triangles_under(saved)], [[], triangles])


func test_one_failure_bakes_nothing() -> void:
	await _set_up()
	splines[2].points = []
	check("Pipe2" in await Actions.bake(splines, progress(), "res://failed"))
	check(manager.get_child_count() == 3 and not splines[0].baked)
	for folder in DirAccess.get_directories_at("res://failed"):
		check_eq(listing("res://failed/" + folder), {})


func test_slow_work_shows_progress_and_can_be_cancelled() -> void:
	await _set_up()
	var built := []
	for spline in splines:
		spline.rebuilt.connect(func(): built.append(spline))
		spline.rebuilt.connect(OS.delay_msec.bind(300))
	await inspect(manager)
	control("manager/panel.gd").rebuild_button.pressed.emit()
	check(progress().dialog.visible)
	check_near(progress().bar.ratio, 1.0 / 3.0, 0.01)
	progress().dialog.get_ok_button().pressed.emit()
	await frames(3)
	check_eq(built, [splines[0]])
	check(not progress().dialog.visible and not progress().is_running)


func test_disabling_the_plugin_removes_the_panels() -> void:
	await _set_up()
	await inspect(manager)
	EditorInterface.set_plugin_enabled("splineworks", false)
	await frames(3)
	check(control("manager/panel.gd") == null and progress() == null)
	EditorInterface.set_plugin_enabled("splineworks", true)
	await frames(3)
	check(progress() != null)


func _set_up() -> void:
	await open_scene()
	manager = place(SplineManager.new(), "Manager")
	for index in 3:
		splines.append(place(Splines.bare_pipe(BENDS), "Pipe%d" % index, manager))
	await frames(2)
