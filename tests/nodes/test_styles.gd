@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const LINE: Array[Vector3] = [Vector3.ZERO, Vector3(0, 0, -10)]
const BEND: Array[Vector3] = [Vector3.ZERO, Vector3(9, 2, 0), Vector3(9, 5, 9), Vector3(0, 5, 12)]


func _beam(points = LINE) -> MeshSpline:
	return add(Splines.styled([Splines.sweep(Splines.square(0.5))], points))


func test_each_edit_of_a_resource_updates_every_spline_that_uses_it() -> void:
	var first := _beam(BEND)
	var second := _beam(BEND)
	second.style = first.style
	var layer: SplineSweep = first.style.layers[0]
	var holes: Array[PackedVector2Array] = [Splines.square(0.1)]
	var edits := [
		[layer.profile, "polygon", Splines.square(0.3)],
		[layer.profile, "holes", holes],
		[layer.profile, "smooth_degrees", 100.0],
		[layer, "offset", Vector2(0.2, 1)],
		[layer, "across", 0.7],
		[layer, "mirror", true],
		[layer, "from_ratio", 0.1],
		[layer, "to_ratio", 0.9],
		[layer, "uv_mode", SplineSweep.UV_NORMALIZED],
		[layer, "uv_scale", Vector2(2, 2)],
		[layer, "uv_offset", Vector2(0.5, 0)],
		[layer, "flat_shading", true],
		[layer, "cap_start", false],
		[layer, "cap_end", false],
		[layer, "flip_faces", true],
		[layer.profile, "closed", false],
	]
	for edit in edits:
		await frames(1)
		var before := mesh_bytes(second.mesh)
		edit[0].set(edit[1], edit[2])
		await frames(2)
		check_mesh(second.mesh, layer.cap_start)
		check(mesh_bytes(second.mesh) != before, edit[1])
		check_eq(mesh_bytes(first.mesh), mesh_bytes(second.mesh))
	layer.enabled = false
	await frames(2)
	check_eq(second.get_triangle_count(), 0)


func test_each_property_of_the_node_reaches_the_mesh() -> void:
	var spline := _beam(BEND)
	spline.style.layers[0].across = 0.6
	var changes := {
		width = 6.0,
		tolerance = 0.001,
		frame_mode = MeshSpline.FRAME_TRANSPORT,
		curve_type = MeshSpline.CURVE_ROUNDED,
		corner_radius = 3.0,
		simplify_degrees = 1.0,
		max_segment_length = 0.5,
		start_direction = Vector3(1, 0, 1),
		end_direction = Vector3(-1, 0, 0),
	}
	for property: String in changes:
		spline.rebuild()
		var before := mesh_bytes(spline.mesh)
		spline.set(property, changes[property])
		spline.rebuild()
		check_mesh(spline.mesh)
		check(mesh_bytes(spline.mesh) != before, property)


func test_a_replaced_style_is_no_longer_listened_to() -> void:
	var spline := _beam()
	var old := spline.style
	spline.style = old.duplicate(true)
	spline.style.layers = [Splines.sweep(Splines.square(1))]
	await frames(2)
	var builds := Splines.builds_of(spline)
	old.layers[0].mirror = true
	await frames(2)
	check_eq(builds, [])


func test_slots_that_hold_no_layer_are_named() -> void:
	var good := Splines.sweep(Splines.square(0.5))
	var spline: MeshSpline = add(
		Splines.styled([null, Gradient.new(), SplineSweep.new(), good], LINE)
	)
	check_warning(spline, "Layer 0 is an empty slot")
	check_warning(spline, "Layer 1 is a Gradient")
	check_warning(spline, "Layer 2 (SplineSweep): it has no profile")
	check_near(check_mesh(spline.mesh).volume, 10.0)
	spline.style = null
	check_warning(spline, "no style")


func test_a_points_rotation_sets_up() -> void:
	var spline: MeshSpline = Splines.with_children(_beam([]), LINE)
	spline.frame_mode = MeshSpline.FRAME_POINT_UP
	spline.get_child(1).rotation.z = 1.0
	check_near(spline.sample(5).basis.get_euler().z, 0.5)


func test_a_paths_tilt_matches_the_engines() -> void:
	var path: Path3D = add(Path3D.new())
	path.curve = Curve3D.new()
	for point in LINE:
		path.curve.add_point(point)
	path.curve.set_point_tilt(1, 1.0)
	var spline := _beam([])
	spline.source_path = path
	var expected := path.curve.sample_baked_with_rotation(10, false, true)
	check_near(spline.sample(10).basis.y, expected.basis.y, 1e-3)


func test_ready_made_profiles_are_sound() -> void:
	for preset in ["rail", "i_beam", "box_section", "kerb", "gutter", "handrail"]:
		var layer := SplineSweep.new()
		layer.profile = load("res://addons/splineworks/presets/profiles/%s.tres" % preset)
		var spline: MeshSpline = add(Splines.styled([layer], BEND))
		check_mesh(spline.mesh, layer.profile.closed)
		check_eq(spline.get_warnings(), [])


func test_the_mesher_makes_what_the_nodes_do() -> void:
	var spline := _beam(BEND)
	check_eq(mesh_bytes(SplineMesher.build(spline.style, BEND)), mesh_bytes(spline.mesh))
	spline.curve_type = MeshSpline.CURVE_LINEAR
	spline.rebuild()
	check_eq(mesh_bytes(SplineMesher.extrude(Splines.square(0.5), BEND)), mesh_bytes(spline.mesh))
	check_eq(
		mesh_bytes(SplineMesher.pipe(BEND, 0.1, 0.3)), mesh_bytes(add(Splines.bare_pipe(BEND)).mesh)
	)


func test_the_mesher_works_on_many_threads_at_once() -> void:
	var style := _beam().style
	var meshes := []
	meshes.resize(32)
	var make := func(index): meshes[index] = SplineMesher.build(style, BEND)
	var task := WorkerThreadPool.add_group_task(make, meshes.size())
	while not WorkerThreadPool.is_group_task_completed(task):
		await frames(1)
	WorkerThreadPool.wait_for_group_task_completion(task)
	for mesh in meshes:
		check_eq(mesh_bytes(mesh), mesh_bytes(SplineMesher.build(style, BEND)))


func test_extrude_into_keeps_the_material_and_survives_bad_input() -> void:
	var mesh := SplineMesher.extrude(Splines.square(1), LINE)
	var material := StandardMaterial3D.new()
	mesh.surface_set_material(0, material)
	SplineMesher.extrude_into(mesh, Splines.square(0.5), [LINE[0], LINE[0], LINE[1]])
	expect_error("three distinct points")
	SplineMesher.extrude_into(mesh, [Vector2.ZERO], LINE)
	check_near(check_mesh(mesh).volume, 10.0)
	check_eq(mesh.surface_get_material(0), material)
	expect_error("Point 1: its position is not finite")
	check_eq(SplineMesher.pipe([Vector3.ZERO, Vector3.INF], 1, 1).get_surface_count(), 0)


func test_gaps_in_any_scene_stay_with_their_layers_when_a_style_is_rearranged() -> void:
	var layers := [0.1, 0.2, 0.4].map(func(half): return Splines.sweep(Splines.square(half)))
	var spline := Splines.styled(layers, [Vector3.ZERO, Vector3(0, 0, -5), Vector3(0, 0, -10)])
	var style_path := "res://shared_style_%s.tres" % in_editor
	ResourceSaver.save(spline.style, style_path)
	spline.style = load(style_path)
	spline.point_hidden_layers = [0b001, 0b100, 0]
	var volume: float = check_mesh(add(spline).mesh).volume
	check_near(volume, 5 * (0.16 + 0.64) + 5 * (0.04 + 0.16), 1e-3)
	var scene_path := Splines.save(spline, "gaps")
	var style := spline.style
	spline.free()
	var old := style.layers.duplicate()
	style.layers = [old[2], Splines.sweep(Splines.square(0.05)), old[0], old[1]]
	check_eq(range(5).map(style.get_layer_mask), [4, 8, 1, 2, 0])
	ResourceSaver.save(style, style_path)
	var scene := ResourceLoader.load(scene_path, "", ResourceLoader.CACHE_MODE_IGNORE_DEEP)
	check_near(check_mesh(add(scene.instantiate()).mesh).volume, volume + 10 * 0.01, 1e-3)
