@tool
extends "../support/suite.gd"
## rust/xtask/src/package/trial.rs runs these in order, in one project, each in a new editor.
## The addon's classes go unnamed, so that this compiles without them.

const Level := preload("level.gd")

const ADDON := "res://addons/splineworks"
const PLAIN_SCENE := "res://pipe.tscn"
const STYLED_SCENE := "res://level.tscn"
const LINKED_SCENE := "res://linked.tscn"
const MOVED := "res://splineworks"
const RECOVERY := "user://splineworks_recovery"
const UNSAVED_RADIUS := 0.375
const STYLES := [
	"boardwalk", "fence", "footpath", "guard_rail", "post_and_rail", "railway", "road", "stone_wall"
]
const BENDS := [Vector3.ZERO, Vector3(3, 0.5, -12), Vector3(14, 2, -20), Vector3(25, 1, -11)]


func test_a_first_pipe_in_an_empty_project() -> void:
	check(ClassDB.class_exists("PipeSpline"), "the first import loads the library")
	check(not EditorInterface.is_plugin_enabled("splineworks"))
	await _switch_plugin(true)
	check_eq(_count_toolbars(), 1)

	var plain := await _create_scene(PLAIN_SCENE, Node3D.new())
	var pipe := _add_spline(plain, "PipeSpline", "Pipe")
	await _select(pipe)
	check_mesh(pipe.mesh, false)
	EditorInterface.save_scene_as(PLAIN_SCENE, false)

	var level := await _create_scene(STYLED_SCENE, Level.new())
	_add_spline(level, "PipeSpline", "Pipe").radius = 0.25
	for style: String in STYLES:
		var spline := _add_spline(level, "MeshSpline", style.to_pascal_case())
		spline.style = load("%s/presets/styles/%s.tres" % [ADDON, style])
		spline.chunk_length = 20.0
	var fill := _add_fill(level)
	await fill.generated
	check_eq(fill.get_pipes().size(), fill.count)
	await edits_pause()
	for spline in Level.splines_of(level):
		check(spline.get_triangle_count() > 0, spline.name)
		check_eq(spline.get_warnings(), [], spline.name)
	EditorInterface.save_scene_as(STYLED_SCENE, false)
	Level.save_geometry(level, "res://geometry.bin")
	check(FileAccess.get_file_as_bytes("res://geometry.bin").size() > 100_000)
	ProjectSettings.set_setting("application/run/main_scene", STYLED_SCENE)
	check_eq(ProjectSettings.save(), OK)


func test_the_plugin_switches_off_and_on() -> void:
	check(EditorInterface.is_plugin_enabled("splineworks"), "the project remembers it")
	var level := await _open(STYLED_SCENE)
	for spline: Node3D in [level.get_node("Pipe"), level.get_node("Railway")]:
		await _select(spline)
		var gizmos := spline.get_gizmos().size()
		await _switch_plugin(false)
		check_eq([_count_toolbars(), spline.get_gizmos().size()], [0, gizmos - 1])
		await _check_follows_its_points(spline)
		await _switch_plugin(true)
		check_eq([_count_toolbars(), spline.get_gizmos().size()], [1, gizmos])


func test_a_scene_with_links_is_saved() -> void:
	var level := await _create_scene(LINKED_SCENE, Node3D.new())
	var host := _add_spline(level, "PipeSpline", "Host")
	var pipe := _add_spline(level, "PipeSpline", "Pipe")
	pipe.kit = load(ADDON + "/presets/kits/cable.tres")
	pipe.end_point = host.get_child(1)
	pipe.connect(&"rebuilt", level.set_meta.bind(&"seen", 1), CONNECT_PERSIST)
	var road := _add_spline(level, "MeshSpline", "Road")
	road.style = ClassDB.instantiate("SplineStyle")
	road.style.layers = [ClassDB.instantiate("SplineRoad")]
	for node: Node in [Path3D.new(), load(PLAIN_SCENE).instantiate(1)]:
		level.add_child(node, true)
		node.owner = level
	road.source_path = level.get_node("Path3D")
	road.terrain_node = host
	level.set_editable_instance(level.get_node("Level"), true)
	level.get_node("Level/Pipe").sides = 5
	EditorInterface.save_scene_as(LINKED_SCENE, false)
	check("end_point" in FileAccess.get_file_as_string(LINKED_SCENE))


func test_saving_without_the_library_loses_nothing() -> void:
	check(not ClassDB.class_exists("PipeSpline"))
	var dialogs := get_tree().root.find_children("*", "AcceptDialog", true, false)
	check(dialogs.any(func(dialog): return dialog.visible and "no library" in dialog.dialog_text))
	var before := FileAccess.get_file_as_string(LINKED_SCENE)
	(await _open(LINKED_SCENE)).get_node("Host").editor_description = "Edited"
	await _open(PLAIN_SCENE)
	await _open(LINKED_SCENE)
	for repeat in 2:
		EditorInterface.save_scene_as(LINKED_SCENE, false)
		await frames(3)
	var folder := RECOVERY.path_join(DirAccess.get_directories_at(RECOVERY)[-1])
	check_eq(FileAccess.get_file_as_string(folder.path_join("linked.tscn")), before)


func test_that_scene_is_whole_with_the_library_back() -> void:
	var level := await _open(LINKED_SCENE)
	var pipe := level.get_node("Pipe")
	var road := level.get_node("Road")
	check_eq(level.get_node("Host").editor_description, "Edited")
	check_eq(pipe.kit.resource_path, ADDON + "/presets/kits/cable.tres")
	check_eq(pipe.end_point, level.get_node("Host").get_child(1))
	check_eq(road.style.layers[0].get_class(), "SplineRoad")
	check_eq(road.source_path, level.get_node("Path3D"))
	check_eq(road.terrain_node, level.get_node("Host"))
	check_eq(level.get_node("Level/Pipe").sides, 5)
	check(pipe.is_connected(&"rebuilt", level.set_meta))


func test_presets_load_from_another_folder() -> void:
	check(not DirAccess.dir_exists_absolute(ADDON))
	for kind in DirAccess.get_directories_at(MOVED + "/presets"):
		for file in ResourceLoader.list_directory(MOVED + "/presets/" + kind):
			check(load("%s/presets/%s/%s" % [MOVED, kind, file]), file)
	for spline in Level.splines_of(await _open(STYLED_SCENE)):
		check(spline.get_triangle_count() > 0, spline.name)
		check_eq(spline.get_warnings(), [], spline.name)


func test_deleting_the_addon_while_it_is_in_use() -> void:
	await _delete_addon(true)


func test_deleting_the_addon_after_disabling_it() -> void:
	await _delete_addon(false)


func test_opening_scenes_without_the_addon() -> void:
	check(not ClassDB.class_exists("PipeSpline"))
	var pipe := (await _open(PLAIN_SCENE)).get_node("Pipe")
	await _select(pipe)
	check_eq([pipe.get_class(), pipe.get_child_count()], ["MissingNode", BENDS.size()])
	await _open(STYLED_SCENE)


func _create_scene(path: String, root: Node3D) -> Node:
	root.name = "Level"
	var scene := PackedScene.new()
	scene.pack(own(root))
	check_eq(ResourceSaver.save(scene, path), OK)
	return await _open(path)


func _open(path: String) -> Node:
	EditorInterface.open_scene_from_path(path)
	await frames(3)
	return EditorInterface.get_edited_scene_root()


func _add_spline(level: Node, type: String, title: String) -> Node3D:
	var spline: Node3D = ClassDB.instantiate(type)
	spline.name = title
	level.add_child(spline)
	spline.owner = level
	for place: Vector3 in BENDS:
		var point: Node3D = ClassDB.instantiate("SplinePoint")
		point.position = place
		spline.add_child(point, true)
		point.owner = level
	return spline


func _add_fill(level: Node) -> Node3D:
	var fill: Node3D = ClassDB.instantiate("PipeFill")
	fill.name = "Fill"
	fill.position.z = 20
	var room := CSGBox3D.new()
	room.size = fill.size
	room.flip_faces = true
	room.use_collision = true
	fill.add_child(room)
	level.add_child(fill)
	fill.owner = level
	room.owner = level
	return fill


func _select(node: Node) -> void:
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	EditorInterface.edit_node(node)
	await frames(3)


func _switch_plugin(enabled: bool) -> void:
	if EditorInterface.is_plugin_enabled("splineworks") != enabled:
		EditorInterface.set_plugin_enabled("splineworks", enabled)
	await frames(3)


func _count_toolbars() -> int:
	var count := 0
	for control in EditorInterface.get_editor_main_screen().find_children("*", "", true, false):
		var script: Script = control.get_script()
		count += int(script != null and script.resource_path.ends_with("/toolbar.gd"))
	return count


func _check_follows_its_points(spline: Node3D) -> void:
	var before := mesh_bytes(spline.get_chunk_meshes())
	spline.get_child(1).position.y += 1.0
	await edits_pause()
	check(mesh_bytes(spline.get_chunk_meshes()) != before, "the mesh follows its points")


## Godot cancels the test as it unloads the library, and editor.gd starts it again.
func _delete_addon(is_enabled: bool) -> void:
	if Engine.has_meta(&"addon_deleted"):
		await _check_recovery()
		return
	await _switch_plugin(true)
	(await _open(PLAIN_SCENE)).get_node("Pipe").radius = UNSAVED_RADIUS
	var railway := (await _open(STYLED_SCENE)).get_node("Railway")
	await _select(railway)
	EditorInterface.edit_resource(railway.style)
	# Previews in hand would keep the style alive.
	await seconds(1.0)
	await _switch_plugin(is_enabled)
	check_eq(DirAccess.rename_absolute(ADDON, "user://deleted_%s" % is_enabled), OK)
	Engine.set_meta(&"addon_deleted", true)
	EditorInterface.get_resource_filesystem().scan()
	await seconds(30.0)
	check(false, "Godot did not unload the library")


func _check_recovery() -> void:
	check(not ClassDB.class_exists("PipeSpline"))
	check_eq(_count_toolbars(), 0)
	check_eq(EditorInterface.get_edited_scene_root(), null)
	var folder := RECOVERY.path_join(DirAccess.get_directories_at(RECOVERY)[-1])
	var copies := ""
	for file in DirAccess.get_files_at(folder):
		copies += FileAccess.get_file_as_string(folder.path_join(file))
	check("radius = %s" % UNSAVED_RADIUS in copies and "Railway" in copies, "copies of both scenes")
	await _select((await _open(PLAIN_SCENE)).get_node("Pipe"))
