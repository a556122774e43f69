@tool
extends "inspector_suite.gd"

const Actions := preload(EDITOR + "bake/actions.gd")

var pipe: PipeSpline
var bake: Node3D


func test_baking_saves_files_and_is_one_step() -> void:
	await _add_pipe()
	pipe.lightmap_uv2 = true
	pipe.rebuild()
	var size_hint: Vector2i = pipe.mesh.lightmap_size_hint
	var live := mesh_bytes(pipe.get_chunk_meshes())
	await _bake()
	var folder := folder_of(bake)
	check(pipe.baked and pipe.get_triangle_count() == 0)
	check_eq(mesh_bytes(chunks_of(bake)), live)
	check_eq(bake.transform, pipe.transform)
	check_eq(chunks_of(bake)[0].lightmap_size_hint, size_hint)
	check(FileAccess.file_exists(bake.get_node("Collision/Shape0").shape.resource_path))
	var files := listing(folder)
	await undo()
	check(not pipe.baked and not bake.is_inside_tree())
	check_eq(mesh_bytes(pipe.get_chunk_meshes()), live)
	check_eq(listing(folder), {})
	await redo()
	check_eq(listing(folder), files)
	await save_scene()
	check(FileAccess.get_file_as_bytes(scene.scene_file_path).size() < 6000)
	var saved := own(Splines.open(scene.scene_file_path))
	check_eq(mesh_bytes(chunks_of(saved.get_node("PipeBaked"))), live)


func test_baking_again_updates_the_same_nodes_and_files() -> void:
	await _add_pipe()
	await _bake()
	var nodes := bake.get_children()
	var meshes := chunks_of(bake)
	var thin := mesh_bytes(meshes)
	var files := listing(folder_of(bake))
	pipe.radius = 0.2
	pipe.name = "Renamed"
	await press(pipe, "Bake")
	var thick := mesh_bytes(chunks_of(own(pipe.bake())))
	check_eq([bake.get_children(), chunks_of(bake)], [nodes, meshes])
	check_eq(mesh_bytes(meshes), thick)
	check_eq(listing(folder_of(bake)).keys(), files.keys())
	await undo()
	check_eq(mesh_bytes(meshes), thin)
	check_eq(listing(folder_of(bake)), files)
	await redo()
	check_eq(mesh_bytes(meshes), thick)


func test_a_smaller_bake_keeps_what_the_user_added() -> void:
	await _add_pipe()
	await _bake()
	var folder := folder_of(bake)
	var chunk := bake.get_node("Chunk2")
	var lamp := place(OmniLight3D.new(), "Lamp", chunk)
	var glow := place(Node3D.new(), "Glow", lamp)
	var sign_post := place(Node3D.new(), "Sign", bake)
	DirAccess.copy_absolute(folder + "/chunk_2.res", folder + "/chunk_9.res")
	await save_scene()
	pipe.chunk_length = 0.0
	await press(pipe, "Bake")
	check_eq(chunks_of(bake).size(), 1)
	check_eq([lamp.get_parent(), sign_post.get_parent(), glow.owner], [bake, bake, scene])
	check("chunk_2.res" in listing(folder), "the scene on disk still needs it")
	await save_scene()
	check_eq(listing(folder).keys(), ["chunk_0.res", "chunk_9.res", "shape_0.res"])
	await undo()
	check_eq([lamp.get_parent(), chunk.get_parent()], [chunk, bake])
	check_eq([lamp.owner, glow.owner, chunk.owner], [scene, scene, scene])
	check("chunk_2.res" in listing(folder))
	await redo()
	check_eq([lamp.get_parent(), lamp.owner], [bake, scene])


func test_a_material_can_change_its_class_between_bakes() -> void:
	await _add_pipe()
	for material: Material in [StandardMaterial3D.new(), ShaderMaterial.new()]:
		pipe.material = material
		await _bake()
		check_eq(chunks_of(bake)[0].surface_get_material(0).get_class(), material.get_class())
	await undo()
	check(chunks_of(bake)[0].surface_get_material(0) is StandardMaterial3D)


func test_going_live_switches_the_bake_off_until_the_next() -> void:
	await _add_pipe()
	await _bake()
	var body := bake.get_node("Collision")
	await press(pipe, "Go Live")
	check(pipe.get_triangle_count() > 0 and not bake.visible)
	check(not PhysicsServer3D.body_get_space(body.get_rid()).is_valid())
	await undo()
	check(pipe.baked and bake.visible)
	await redo()
	await press(pipe, "Bake")
	check(pipe.baked and bake.visible and PhysicsServer3D.body_get_space(body.get_rid()).is_valid())
	check_eq(scene.get_child_count(), 2)


func test_a_duplicate_gets_its_own_bake() -> void:
	await _add_pipe()
	await _bake()
	var files := listing(folder_of(bake))
	var copy := place(pipe.duplicate(), "Copy")
	scene.move_child(copy, 0)
	copy.radius = 0.3
	await press(copy, "Bake")
	check(folder_of(scene.get_node("CopyBaked")) != folder_of(bake))
	check_eq(listing(folder_of(bake)), files)
	check_eq(mesh_bytes(chunks_of(bake)), mesh_bytes(chunks_of(own(pipe.bake()))))


func test_a_spline_duplicated_with_its_bake_leaves_the_shared_files() -> void:
	await _add_pipe()
	await _bake()
	var files := listing(folder_of(bake))
	var copy := place(pipe.duplicate(), "Pipe2")
	var copied_bake := place(bake.duplicate(), "PipeBaked2")
	for part in copied_bake.find_children("*", "", true, false):
		part.owner = scene
	copy.radius = 0.3
	await press(copy, "Bake")
	check_eq(scene.get_child_count(), 4)
	check_eq(mesh_bytes(chunks_of(copied_bake)), mesh_bytes(chunks_of(own(copy.bake()))))
	check_eq(listing(folder_of(bake)), files)


func test_a_copied_scene_leaves_the_first_scenes_files() -> void:
	await _add_pipe()
	await _bake()
	await save_scene()
	var folder := folder_of(bake)
	var files := listing(folder)
	EditorInterface.save_scene_as(scene.scene_file_path.get_basename() + "_copy.tscn", false)
	pipe.radius = 0.3
	await press(pipe, "Bake")
	check(folder_of(bake) != folder)
	check_eq(listing(folder), files)


func test_the_first_scene_leaves_the_files_that_its_copy_uses() -> void:
	await _add_pipe()
	await _bake()
	await save_scene()
	var first := scene.scene_file_path
	var folder := folder_of(bake)
	var files := listing(folder)
	await save_scene(new_path())
	await undo()
	await close_scene()
	await go_to(first)
	scene.get_node("Pipe").radius = 0.3
	await press(scene.get_node("Pipe"), "Bake")
	await save_scene()
	check_eq(listing(folder), files)


func test_a_file_of_the_users_is_never_overwritten() -> void:
	await _add_pipe()
	await _bake()
	var path := folder_of(bake) + "/chunk_0.res"
	ResourceSaver.save(BoxMesh.new(), path)
	var checksum := FileAccess.get_md5(path)
	await press(pipe, "Bake")
	check_eq(chunks_of(bake)[0].resource_path.get_file(), "chunk_0_2.res")
	await undo()
	await redo()
	check_eq(FileAccess.get_md5(path), checksum)


func test_a_failed_save_leaves_the_earlier_bake_whole() -> void:
	await _add_pipe()
	await _bake()
	var files := listing(folder_of(bake))
	var meshes := mesh_bytes(chunks_of(bake))
	DirAccess.make_dir_absolute(folder_of(bake) + "/chunk_4.res")
	pipe.chunk_length = 2.0
	var problem := await Actions.bake([pipe], progress())
	check("Could not save" in problem and "chunk_4.res" in problem, problem)
	check_eq(listing(folder_of(bake)), files)
	check_eq(mesh_bytes(chunks_of(bake)), meshes)
	check_eq(history().get_history_count(), 1)


func test_bad_folders_and_empty_splines_are_refused() -> void:
	await _add_pipe()
	check("addon" in await Actions.bake([pipe], progress(), "res://addons/splineworks/baked"))
	check("project" in await Actions.bake([pipe], progress(), "user://baked"))
	check("Could not save" in await Actions.bake([pipe], progress(), "res://project.godot"))
	pipe.points = []
	check("nothing to bake" in await Actions.bake([pipe], progress()))
	check(not pipe.baked and scene.get_child_count() == 1)


func test_the_chosen_folder_is_remembered() -> void:
	await _add_pipe()
	await inspect(pipe)
	control("bake/panel.gd").choose_folder("res://art/pipes")
	await press(place(Splines.bare_pipe(BENDS), "Other"), "Bake")
	check_eq(folder_of(scene.get_node("OtherBaked")).get_base_dir(), "res://art/pipes")
	Actions.remember_folder(Actions.DEFAULT_FOLDER)


func test_a_root_spline_holds_its_bake_and_keeps_its_shape() -> void:
	await open_scene(Splines.bare_pipe(BENDS))
	var length: float = scene.get_length()
	await press(scene, "Bake")
	await press(scene, "Bake")
	check_eq(scene.get_child_count(), 1)
	check_near(scene.get_length(), length)


func _add_pipe() -> void:
	await open_scene()
	pipe = place(Splines.bare_pipe(BENDS), "Pipe")
	pipe.position = Vector3(1, 2, 3)
	pipe.chunk_length = 5.0
	pipe.collision_enabled = true
	await frames(2)


func _bake() -> void:
	await press(pipe, "Bake")
	bake = scene.get_node("PipeBaked")
