@tool
extends "res://tests/editor/inspector_suite.gd"
## What must hold on any addon's terrain in the editor, with that addon's own brush, undo and
## saving. A suite says how to make and read one.

const Lands := preload("res://tests/support/lands.gd")
## On the road, in a cutting 2 m deep.
const PLACE := Vector3(20, 0, 0)
const ROAD: Array[Vector3] = [Vector3(-50, 0, 0), Vector3(50, 0, 0)]

## The scene's, and its terrain's files'.
var folder: String
var terrain: Node3D:
	get:
		return scene.get_node("Terrain")


## The name of its folder in `addons`.
func addon() -> String:
	return ""


## Writes the files of a terrain of `slope`, 128 m square round the origin, and returns its node.
func make() -> Node3D:
	return null


## Its heights and its paint, as it shows them.
func contents() -> Array:
	return []


## The same, from its files alone.
func saved_contents() -> Array:
	return []


## Takes up the brush that raises the ground.
func choose_brush() -> void:
	pass


static func slope(x: float, _z: float) -> float:
	return x / 8.0 - 0.5


func open_level(in_folder := new_path("terrain").replace(".", "_")) -> void:
	await _enable_addon()
	_make_folder(in_folder)
	var level := Node3D.new()
	var children := {Terrain = await make(), Road = Lands.road(ROAD, {texture = 1})}
	children.Keeper = Lands.keeper(children.Terrain)
	for child_name in children:
		children[child_name].name = child_name
		level.add_child(children[child_name])
		children[child_name].owner = level
	var packed := PackedScene.new()
	level.name = "Level"
	packed.pack(level)
	level.free()
	ResourceSaver.save(packed, folder + "/level.tscn")
	await go_to(folder + "/level.tscn")
	await _pause()


func _enable_addon() -> void:
	if not EditorInterface.is_plugin_enabled(addon()):
		EditorInterface.set_plugin_enabled(addon(), true)
		await _settle()


## A whole scan can crash an editor that is still writing the addon's help.
func import_images() -> void:
	EditorInterface.get_resource_filesystem().scan_sources()
	await EditorInterface.get_resource_filesystem().sources_changed
	await frames(5)


## The editor notices a new folder by its parent's time, in whole seconds.
func _make_folder(path: String) -> void:
	folder = path
	OS.delay_msec(1100)
	DirAccess.make_dir_recursive_absolute(folder + "/data")


func _pause() -> void:
	await frames(4)
	await edits_pause()
	await edits_pause()


## With the stamps off for a moment.
func _own_contents() -> Array:
	await _pause()
	scene.get_node("Keeper").restore()
	var own_ground := contents()
	scene.get_node("Keeper").apply()
	return own_ground


func _check_bed() -> void:
	check_near(scene.get_node("Keeper").get_ground_height(PLACE), -0.05, 0.01, "the road's bed")
	check_eq(scene.get_node("Keeper").get_warnings(), [])


## With the mouse, across the road.
func _stroke() -> void:
	EditorInterface.set_main_screen_editor("3D")
	EditorInterface.edit_node(terrain)
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(terrain)
	await frames(5)
	choose_brush()
	var viewport := EditorInterface.get_editor_viewport_3d()
	for step in range(-3, 8):
		viewport.get_camera_3d().look_at_from_position(PLACE + Vector3(0, 50, 20), PLACE)
		var at := viewport.get_camera_3d().unproject_position(PLACE + Vector3.BACK * (step - 3))
		var motion := InputEventMouseMotion.new()
		motion.position = at + viewport.get_parent().global_position
		motion.button_mask = MOUSE_BUTTON_MASK_LEFT if step > 0 else 0
		motion.pressure = 1.0
		Input.warp_mouse(motion.position)
		Input.parse_input_event(motion)
		await frames(2)
		if step in [0, 7]:
			var button := InputEventMouseButton.new()
			button.position = motion.position
			button.button_index = MOUSE_BUTTON_LEFT
			button.pressed = step == 0
			Input.parse_input_event(button)
	await _pause()


## The least and the most that any height has risen.
func _rise(before: Array, after: Array) -> Vector2:
	var heights := [before, after].map(func(each): return each[0].to_float32_array())
	var rises := range(heights[0].size()).map(func(at): return heights[1][at] - heights[0][at])
	return Vector2(rises.min(), rises.max())


func test_no_save_writes_a_stamp() -> void:
	await open_level()
	var own_ground := saved_contents()
	check(contents() != own_ground and await _own_contents() == own_ground)
	for turn in 2:
		scene.get_node("Road").position.y -= 1
		await _pause()
		var shown := contents()
		await save_scene(scene.scene_file_path if turn == 0 else folder + "/copy.tscn")
		await _pause()
		check(saved_contents() == own_ground and contents() == shown)
		await reopen_scene()
		await _pause()
		check(contents() == shown)
	var path := scene.scene_file_path
	scene.get_node("Road").position.z = 20
	await _pause()
	await open_scene()
	await save_scene()
	await go_to(path)
	await close_scene()
	check(saved_contents() == own_ground)


func test_its_brush_and_its_undo_work_on_the_users_own_ground() -> void:
	await open_level()
	var own_ground := saved_contents()
	await _stroke()
	_check_bed()
	var sculpted := await _own_contents()
	var rise := _rise(own_ground, sculpted)
	# A brush's rim may lower the ground by a hair. The stamp would have lowered it by 2 m.
	check(rise.x > -1e-3 and rise.y > 0.01 and sculpted[1] == own_ground[1], str(rise))
	scene.get_node("Road").position.z = 2
	await _pause()
	await _choose_from_scene_menu("Undo")
	check(await _own_contents() == own_ground, "after undo")
	_check_bed()
	await _choose_from_scene_menu("Redo")
	check(await _own_contents() == sculpted, "after redo")
	await save_scene()
	await _pause()
	var shown := contents()
	check(saved_contents() == sculpted and shown != sculpted, "after saving")
	await _stroke()
	await reopen_scene()
	await _pause()
	check(saved_contents() == sculpted and contents() == shown, "after discarding a stroke")
	await close_scene()


func test_a_deleted_source_leaves_its_bed_once_the_scene_is_saved() -> void:
	await open_level()
	var own_ground := saved_contents()
	var bed := contents()
	for is_saved in [false, true]:
		await press(scene.get_node("Road"), "Bake")
		await press(scene.get_node("Road"), "Delete Sources")
		check(await _own_contents() == bed and not scene.has_node("Road"))
		await undo()
		check(await _own_contents() == own_ground)
		await redo()
		if is_saved:
			await save_scene()
		await reopen_scene()
		await _pause()
		check(saved_contents() == (bed if is_saved else own_ground) and contents() == bed)
	await close_scene()


func test_a_level_of_0_2_0_gives_its_ground_back() -> void:
	await open_level()
	var own_ground := saved_contents()
	var shown := contents()
	await close_scene()
	_make_folder("res://level_of_0_2_0")
	var level := ZIPReader.new()
	level.open("res://tests/terrains/saved/%s.zip" % addon())
	for file in Array(level.get_files()).filter(func(each): return not each.ends_with("/")):
		FileAccess.open(folder.path_join(file), FileAccess.WRITE).store_buffer(
			level.read_file(file)
		)
	await import_images()
	check(saved_contents() != own_ground)
	await go_to(folder + "/level.tscn")
	for is_saved in [false, true]:
		check(await _own_contents() == own_ground and contents() == shown)
		if is_saved:
			await save_scene()
		await reopen_scene()
	check(await _own_contents() == own_ground and saved_contents() == own_ground)
	check("_base" not in FileAccess.get_file_as_string(scene.scene_file_path))
	await close_scene()
