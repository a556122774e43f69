@tool
extends "inspector_suite.gd"

const Lands := preload("res://tests/support/lands.gd")
const Towns := preload("res://tests/support/towns.gd")
## Runs in the project that has no addon.
const COUNTER := """extends SceneTree
func _initialize():
	var level = load("res://level.tscn").instantiate()
	var triangles = 0
	var bare = 0
	for node in level.find_children("*", "MeshInstance3D"):
		triangles += node.mesh.get_faces().size() / 3
		bare += int(node.get_active_material(0) == null)
	var road = level.get_node("RoadBaked/Chunk0").get_active_material(0)
	var instances = level.get_node("PostsBaked/Instances0").multimesh.instance_count
	var textured = "asphalt" in road.shader.code and road.get_shader_parameter("grain") != null
	print([ClassDB.class_exists("MeshSpline"), triangles, bare, instances, textured])
	level.free()
	quit()
"""


func test_a_bake_of_presets_opens_without_the_addon() -> void:
	await open_scene()
	var post := load(PRESETS + "models/guard_post.tscn")
	var layers := [SplineTiles.MODE_MULTIMESH, SplineTiles.MODE_SCENES].map(
		func(mode): return Splines.tiles([post], mode)
	)
	layers.map(func(layer): layer.tile_length = 3.0)
	var splines := [place(Splines.styled(layers, BENDS), "Posts")]
	for style: String in ["road", "railway"]:
		splines.append(place(Splines.styled([], BENDS), style.capitalize()))
		splines[-1].style = load(PRESETS + "styles/%s.tres" % style)
		splines[-1].collision_enabled = true
	for spline in splines + splines:
		await press(spline, "Bake")
	splines.map(func(spline): spline.free())
	await save_scene()
	var instances: int = scene.get_node("PostsBaked/Instances0").multimesh.instance_count
	check(instances > 1 and scene.has_node("PostsBaked/Scene0/Post"))
	check_eq(_run_without_addon(), str([false, triangles_under(scene), 0, instances, true]))


func test_gltf_holds_a_live_spline() -> void:
	for chunk_length in [0.0, 3.0]:
		var pipe := await _open_pipe(chunk_length)
		check_eq(_exported_triangles(), pipe.get_triangle_count(), "chunks of %s" % chunk_length)


func test_gltf_holds_live_tiles_and_a_scene_does_not() -> void:
	await open_scene()
	var tile := Splines.packed(Splines.instance_of(Splines.box(Vector3.ONE)))
	var layers := [SplineRoad.new(), Splines.tiles([tile], SplineTiles.MODE_SCENES)]
	var road: MeshSpline = place(Splines.styled(layers, BENDS), "Road")
	await seconds(1.0)
	check_eq(_exported_triangles(), road.get_triangle_count() + 12 * road.get_placements().size())
	road.style.layers[1].mode = SplineTiles.MODE_MULTIMESH
	await seconds(1.0)
	check_eq(Splines.hidden(road, "MultiMeshInstance3D")[0].owner, road)
	await save_scene()
	check_eq(add(Splines.open(scene.scene_file_path)).get_node("Road").get_child_count(), 0)


func test_gltf_holds_a_baked_spline_once() -> void:
	var pipe := await _open_pipe(3.0)
	var triangles := pipe.get_triangle_count()
	await press(pipe, "Bake")
	# The exporter says this of any MeshInstance3D with nothing to draw.
	expect_error("Tried to export a MeshInstance3D node named Pipe,")
	check_eq(_exported_triangles(), triangles)


func test_gltf_holds_all_that_a_scenes_root_draws() -> void:
	var fence := Splines.styled([], BENDS)
	fence.style = load(PRESETS + "styles/fence.tres")
	fence.chunk_length = 3
	var land := Lands.keeper(null)
	land.add_child(Lands.body(17), true)
	land.target = land.get_child(0).get_child(0)
	land.material = StandardMaterial3D.new()
	# The test reads the file from memory, and glTF has no height maps for physics.
	["Couldn't extract image", "GLTFPhysicsShape"].map(allow_error)
	for root in [Towns.crossroads(), Towns.turnout(), fence, land]:
		await open_scene(root)
		await seconds(1.0)
		var drawn := triangles_under(scene)
		if scene is MeshInstance3D and scene.mesh:
			drawn += scene.mesh.get_faces().size() / 3
		for batch in scene.find_children("*", "MultiMeshInstance3D", true, false):
			drawn += batch.multimesh.instance_count * batch.multimesh.mesh.get_faces().size() / 3
		check(drawn > 0)
		check_eq(_exported_triangles(), drawn, scene.get_class())
		var children := scene.get_child_count()
		await save_scene()
		check_eq(own(from_disk()).get_child_count(), children)


func _open_pipe(chunk_length: float) -> PipeSpline:
	await open_scene()
	var pipe: PipeSpline = place(Splines.bare_pipe(BENDS), "Pipe")
	pipe.chunk_length = chunk_length
	await seconds(1.0)
	check(pipe.get_triangle_count() > 0)
	return pipe


func _exported_triangles() -> int:
	var document := GLTFDocument.new()
	var written := GLTFState.new()
	var read := GLTFState.new()
	check_eq(document.append_from_scene(scene, written), OK)
	check_eq(document.append_from_buffer(document.generate_buffer(written), "", read), OK)
	var triangles := 0
	for node in read.get_nodes():
		if node.mesh >= 0:
			triangles += read.get_meshes()[node.mesh].mesh.get_mesh().get_faces().size() / 3
	return triangles


## Everything that Godot prints, errors included, in a project of just the scene and its bakes.
func _run_without_addon() -> String:
	var project := ProjectSettings.globalize_path("res://").path_join("../without_addon")
	DirAccess.make_dir_recursive_absolute(project)
	for bake in scene.get_children():
		var folder := (
			"res://baked/%s_%s" % [_scene_name(), bake.name.trim_suffix("Baked").to_lower()]
		)
		var target := project.path_join(folder.trim_prefix("res://"))
		DirAccess.make_dir_recursive_absolute(target)
		for file in DirAccess.get_files_at(folder):
			DirAccess.copy_absolute(folder.path_join(file), target.path_join(file))
	DirAccess.copy_absolute(scene.scene_file_path, project + "/level.tscn")
	FileAccess.open(project + "/project.godot", FileAccess.WRITE).store_string("config_version=5")
	FileAccess.open(project + "/count.gd", FileAccess.WRITE).store_string(COUNTER)
	var output := []
	for arguments in [["--import", "--quiet"], ["-s", "count.gd", "--quit-after", "9"]]:
		var common := ["--headless", "--no-header", "--path", project]
		check_eq(OS.execute(OS.get_executable_path(), common + arguments, output, true), 0)
	return "".join(output).strip_edges()


func _scene_name() -> String:
	return scene.scene_file_path.get_file().get_basename()
