@tool
extends "res://tests/editor/inspector_suite.gd"

const Lands := preload("res://tests/support/lands.gd")

var _map: CollisionShape3D
var _own := Lands.heights(129)


func _open(level := Lands.level()) -> void:
	await open_scene(level)
	_map = scene.get_node("Body/Map")
	await edits_pause()


func _is_stamped() -> bool:
	await edits_pause()
	return _map.shape.map_data != _own


func test_a_terrain_is_offered_a_keeper_that_undo_takes_away() -> void:
	var level := Lands.level()
	level.get_node("Keeper").free()
	await _open(level)
	await press(_map, "Shape to Splines")
	check(await _is_stamped())
	await undo()
	check(not await _is_stamped())
	await redo()
	check(await _is_stamped())


func test_the_buttons_can_be_undone() -> void:
	await _open()
	var keeper := scene.get_node("Keeper")
	await press(keeper, "Restore")
	check(not await _is_stamped())
	await undo()
	check(await _is_stamped())
	await press(keeper, "Forget Base")
	await press(keeper, "Restore")
	check(await _is_stamped())
	await undo()
	await undo()
	scene.get_node("Road").free()
	check(not await _is_stamped())


func test_the_ground_waits_for_a_drag_to_end() -> void:
	await _open()
	var before: PackedFloat32Array = _map.shape.map_data
	for is_pressed in [true, false]:
		var button := InputEventMouseButton.new()
		button.button_index = MOUSE_BUTTON_LEFT
		button.pressed = is_pressed
		Input.parse_input_event(button)
		scene.get_node("Road").position.y = 3
		await edits_pause()
		check_eq(_map.shape.map_data == before, is_pressed)


func test_the_base_outlives_saving_and_reopening() -> void:
	await _open()
	await save_scene()
	EditorInterface.reload_scene_from_path(scene.scene_file_path)
	await frames(3)
	scene = EditorInterface.get_edited_scene_root()
	_map = scene.get_node("Body/Map")
	check(await _is_stamped())
	scene.get_node("Road").free()
	check(not await _is_stamped())
