@tool
extends "inspector_suite.gd"
## The warning that a lightmap no longer fits its spline.

const Lands := preload("res://tests/support/lands.gd")
const STALE := "The lightmap is stale"

var _pipe: PipeSpline:
	get:
		return scene.get_node("Pipe")


## What a bake does to the scene and its files. The light itself needs a GPU.
func _bake(lightmap: LightmapGI, path: String) -> void:
	lightmap.light_data = null
	var data := LightmapGIData.new()
	data.add_user(lightmap.get_path_to(_pipe), Rect2(0, 0, 1, 1), 0, -1)
	data.take_over_path(path)
	ResourceSaver.save(data)
	lightmap.light_data = data
	await frames(3)


func _open() -> LightmapGI:
	await open_scene()
	place(Splines.bare_pipe(BENDS), "Pipe").lightmap_uv2 = true
	return place(LightmapGI.new(), "Lightmap")


func test_a_changed_mesh_is_stale_until_it_is_baked_again_or_changed_back() -> void:
	var path := new_path("lmbake")
	await _bake(await _open(), path)
	await save_scene()
	await reopen_scene()
	check_eq(_pipe.get_warnings(), [])
	for shift in [0.05, -0.05, 0.05]:
		_pipe.set_point_position(1, BENDS[1] + Vector3.UP * maxf(shift, 0))
		await frames(2)
		check_eq(STALE in "".join(_pipe.get_warnings()), shift > 0)
	await save_scene()
	await reopen_scene()
	check_warning(_pipe, STALE)
	await _bake(scene.get_node("Lightmap"), path)
	check_eq(_pipe.get_warnings(), [])


func test_a_lightmap_of_an_older_version_is_stale() -> void:
	var lightmap := await _open()
	await _bake(lightmap, new_path("lmbake"))
	lightmap.light_data.remove_meta("_splineworks_signatures")
	ResourceSaver.save(lightmap.light_data)
	await save_scene()
	await reopen_scene()
	check_warning(_pipe, STALE)


func test_drawn_ground_is_there_for_a_bake_and_for_a_lightmap_that_loads() -> void:
	var level := Lands.level()
	level.get_node("Keeper").material = StandardMaterial3D.new()
	level.get_node("Keeper").lightmap_uv2 = true
	level.get_node("Keeper").lightmap_texel_size = 2
	await open_scene(level)
	await edits_pause()
	var ground := scene.get_node("Keeper").find_children("*", "MeshInstance3D", true, false)
	check_eq(ground.size(), 4)
	for patch: MeshInstance3D in ground:
		check(patch.owner != null, "a bake passes over what has no owner")
		check(patch.mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_TEX_UV2)
		check_eq(patch.mesh.lightmap_size_hint, Vector2i(36, 36))
	var paths := ground.map(scene.get_path_to)
	var bounds := ground.map(func(patch): return patch.mesh.get_aabb())
	await save_scene()
	check("Ground" not in FileAccess.get_file_as_string(scene.scene_file_path).replace("SplineG", ""))

	var loaded := from_disk(scene.scene_file_path)
	var on_entering := []
	var last := Node.new()
	loaded.add_child(last)
	last.tree_entered.connect(
		func(): on_entering.assign(paths.map(func(path): return loaded.get_node(path).mesh))
	)
	EditorInterface.close_scene()
	add(loaded)
	await edits_pause()
	check_eq(paths.map(func(path): return loaded.get_node(path).mesh), on_entering)
	check_eq(on_entering.map(func(mesh): return mesh.get_aabb()), bounds)


func test_ground_names_a_texel_size_that_it_cannot_use() -> void:
	var keeper: SplineTerrain = add(Lands.level()).get_node("Keeper")
	keeper.material = StandardMaterial3D.new()
	keeper.lightmap_uv2 = true
	keeper.lightmap_texel_size = 5000
	check_warning(keeper, "lightmap_texel_size is 5000, outside 0.001 to 1000; 1000 is used.")
	keeper.lightmap_texel_size = NAN
	check_warning(keeper, "lightmap_texel_size is NaN")


func test_each_instance_of_drawn_ground_can_be_baked() -> void:
	var yard := Lands.level()
	yard.get_node("Keeper").material = StandardMaterial3D.new()
	yard.get_node("Keeper").lightmap_uv2 = true
	await open_scene(yard)
	await save_scene()
	var path := scene.scene_file_path
	var level := Node3D.new()
	await open_scene(level)
	for place in 2:
		var instance: Node3D = load(path).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)
		instance.position.x = 500 * place
		scene.add_child(instance, true)
		instance.owner = scene
	await edits_pause()
	await save_scene()
	for instance in scene.get_children():
		var ground := instance.get_node("Keeper").find_children("*", "MeshInstance3D", true, false)
		check_eq(ground.size(), 4)
		for patch: MeshInstance3D in ground:
			check(patch.owner != null and patch.mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_TEX_UV2)
			check_near(patch.global_position.x, instance.position.x, 100)
	check("ArrayMesh" not in FileAccess.get_file_as_string(scene.scene_file_path))
