@tool
extends "res://tests/editor/inspector_suite.gd"

const Lands := preload("res://tests/support/lands.gd")

var _own := Lands.heights(129)


func _open(level := Lands.level()) -> void:
	await open_scene(level)
	await edits_pause()


## With the map in a file of its own, whose path it returns.
func _open_with_file(level := Lands.level()) -> String:
	var path := new_path("res")
	ResourceSaver.save(level.get_node("Body/Map").shape, path)
	level.get_node("Body/Map").shape = load(path)
	await _open(level)
	return path


## The heights that a level's body collides with, once edits have paused.
func _shown(level: Node = scene) -> PackedFloat32Array:
	await edits_pause()
	var body: StaticBody3D = level.get_node("Body")
	return body.shape_owner_get_shape(body.get_shape_owners()[0], 0).map_data


func _is_stamped() -> bool:
	return await _shown() != _own


func _saved_ground(path := scene.scene_file_path) -> PackedFloat32Array:
	return own(from_disk(path)).get_node("Body/Map").shape.map_data


func _delete_road() -> void:
	await press(scene.get_node("Road"), "Bake")
	await press(scene.get_node("Road"), "Delete Sources")


func _save_another_tab() -> void:
	var path := scene.scene_file_path
	await open_scene()
	await save_scene()
	await close_scene()
	await go_to(path)


func test_a_terrain_is_offered_a_keeper_that_undo_takes_away() -> void:
	var level := Lands.level()
	level.get_node("Keeper").free()
	await _open(level)
	await press(scene.get_node("Body/Map"), "Shape to Splines")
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
	var before := await _shown()
	for is_pressed in [true, false]:
		var button := InputEventMouseButton.new()
		button.button_index = MOUSE_BUTTON_LEFT
		button.pressed = is_pressed
		Input.parse_input_event(button)
		scene.get_node("Road").position.y = 3
		check_eq(await _shown() == before, is_pressed)


func test_saving_another_tab_or_under_another_name_leaves_the_ground_alone() -> void:
	var file := await _open_with_file()
	var first := scene.scene_file_path
	var checksum := FileAccess.get_md5(file)
	var stamped := await _shown()
	scene.get_node("Road").position.z = 20
	await edits_pause()
	await _save_another_tab()
	await reopen_scene()
	check(await _shown() == stamped)
	await save_scene(new_path())
	scene.get_node("Road").position.z = 20
	check(await _shown() != stamped)
	await save_scene()
	await go_to(first)
	check(await _shown() == stamped)
	check_eq(FileAccess.get_md5(file), checksum)


func test_an_inherited_scene_and_an_instance_have_their_own_stamps() -> void:
	await _open()
	var base := scene.scene_file_path
	var stamped := await _shown()
	await inherit_scene()
	scene.get_node("Road").position.z = 20
	var moved := await _shown()
	await save_scene()
	await reopen_scene()
	check(await _shown() == moved and moved != stamped)
	await open_scene()
	var added := Lands.road([Vector3(0, 9, -50), Vector3(0, 9, 50)])
	place(added, "Added", place_instance(base, "Level", true))
	var crossed := await _shown(scene.get_node("Level"))
	await save_scene()
	await reopen_scene()
	check(await _shown(scene.get_node("Level")) == crossed and crossed != stamped)
	await go_to(base)
	check(await _shown() == stamped and _saved_ground() == _own)


func test_deleting_a_source_keeps_its_bed_and_other_roads_stay_live() -> void:
	for open in [_open, _open_with_file]:
		await open.call()
		var bed := await _shown()
		place(Lands.road([Vector3(-40, 0, 60), Vector3(0, 0, 60)]), "Other")
		var both := await _shown()
		await _delete_road()
		check(not scene.has_node("Road") and await _shown() == both)
		check(scene.get_node("Body/Map").shape.map_data == bed)
		await save_scene()
		check(_saved_ground() == bed)
		await undo()
		check(scene.get_node("Body/Map").shape.map_data == _own and await _shown() == both)
		await save_scene()
		check(_saved_ground() == _own)
		await redo()
		scene.get_node("Other").free()
		check(await _shown() == bed)


func test_a_bed_is_kept_only_with_the_scene_that_deleted_its_road() -> void:
	await _open_with_file()
	var bed := await _shown()
	await _delete_road()
	bed[74 * 129 + 44] = 7
	scene.get_node("Body/Map").shape.map_data = bed
	await _save_another_tab()
	check(await _shown() == bed, "what was sculpted on it too")
	await reopen_scene()
	_own[74 * 129 + 44] = 7
	check(scene.get_node("Body/Map").shape.map_data == _own and _saved_ground() == _own)


func test_an_unsaved_bed_outlives_a_change_to_a_scene_inside_this_one() -> void:
	await open_scene()
	var inner := scene.scene_file_path
	await _open_with_file()
	var outer := scene.scene_file_path
	place_instance(inner, "Inner")
	var bed := await _shown()
	await _delete_road()
	await go_to(inner)
	place(Node3D.new(), "Added")
	# The editor tells that a scene has changed by its file's time, in whole seconds.
	OS.delay_msec(1100)
	await save_scene()
	await go_to(outer)
	check(scene.has_node("Inner/Added") and not scene.has_node("Road"))
	check(await _shown() == bed)
	await save_scene()
	check(_saved_ground() == bed and "unsaved" not in FileAccess.get_file_as_string(outer))


func test_ground_that_other_scenes_share_is_copied_for_a_bed() -> void:
	await _open_with_file()
	var first := scene.scene_file_path
	var bed := await _shown()
	await save_scene(new_path())
	await _delete_road()
	await save_scene()
	check(_saved_ground() == bed and _saved_ground(first) == _own)
	await _open()
	first = scene.scene_file_path
	await inherit_scene()
	await edits_pause()
	await press(scene.get_node("Keeper"), "Forget Base")
	await save_scene()
	check(_saved_ground() == bed and _saved_ground(first) == _own)


func test_a_bed_that_could_not_be_saved_keeps_its_road() -> void:
	var level := Lands.level()
	level.get_node("Road").free()
	await _open(level)
	var ground := scene.scene_file_path
	await open_scene()
	place_instance(ground, "Ground")
	place(Lands.road(), "Road")
	await edits_pause()
	await _delete_road()
	check(scene.has_node("Road") and was_toasted("The ground cannot keep the stamps"))


func test_a_scene_of_0_2_0_is_saved_with_the_users_ground() -> void:
	var slope := PackedFloat32Array(range(33 * 33).map(func(index): return index % 33 / 4.0 - 4))
	for file in ["ground_inherited.tscn", "ground_in_file.tscn", "ground.tscn"]:
		var path: String = "res://tests/promises/saved/0.2.0/" + file
		await go_to(path)
		var stamped := await _shown()
		for save in [_save_another_tab, save_scene]:
			await save.call()
			await reopen_scene()
			check(scene.get_node("Body/Map").shape.map_data == slope, file)
			check(await _shown() == stamped and stamped != slope, file)
		check("inherited" in file or _saved_ground() == slope, file)
		check("_base" not in FileAccess.get_file_as_string(path), file)
		await close_scene()
