@tool
extends "res://tests/support/viewport_suite.gd"

const Dialog := preload("res://addons/splineworks/editor/import/dialog.gd")
const Maps := preload("res://tests/support/maps.gd")
const Progress := preload("res://addons/splineworks/editor/manager/progress.gd")


func _dialog(path: String) -> Dialog:
	await open([])
	var dialog := Dialog.new()
	dialog.progress = add(Progress.new())
	dialog.path.text = path
	return add(dialog)


func test_an_import_is_one_undo_step_of_nodes_that_the_scene_owns() -> void:
	var dialog := await _dialog(Maps.tee())
	dialog.origin.text = "0, 0"
	dialog.driving_side.select(2)
	await one_step(dialog.import)
	var network: SplineNetwork = root.get_node("town")
	check(network.left_hand_traffic and network.get_child(0).collision_enabled)
	check_eq(network.get_children().map(func(street): return street.owner), [root, root])
	check_near(network.get_junctions()[0].position, Vector3.ZERO, 0.1)


func test_a_long_import_shows_progress_and_can_be_cancelled() -> void:
	var dialog := await _dialog(Maps.grid(100))
	dialog.import()
	while dialog.progress.is_running and dialog.progress.bar.ratio <= 0.5:
		await frames()
	check(dialog.progress.is_running)
	dialog.progress.cancel()
	await frames(3)
	check_eq([dialog.progress.is_running, root.get_child_count()], [false, 0])


func test_a_broken_file_is_explained() -> void:
	var dialog := await _dialog(Maps.write([], [], "<way>"))
	await dialog.import()
	check("line 1" in dialog.progress.get_child(-1).dialog_text)
	check_eq(root.get_child_count(), 0)


func test_what_is_left_out_is_shown() -> void:
	var dialog := await _dialog(Maps.tee({highway = "footway"}))
	await dialog.import()
	check("1 of its ways are paths" in dialog.progress.get_child(-1).dialog_text)
	check_warning(root.get_node("town"), "1 of its ways are paths")
