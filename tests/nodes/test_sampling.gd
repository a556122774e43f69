@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const BENDS: Array[Vector3] = [
	Vector3.ZERO, Vector3(0, 0, -20), Vector3(20, 2, -30), Vector3(20, 0, -60), Vector3(0, 0, -70)
]


func _arrays(spline: Node3D) -> Array:
	spline.rebuild()
	return spline.mesh.surface_get_arrays(0)


func test_many_samples_agree_with_single_ones() -> void:
	var road: MeshSpline = add(Splines.road(BENDS))
	var distances := PackedFloat32Array([40, -5, 3.5, 1e6])
	var multimesh := MultiMesh.new()
	multimesh.use_colors = true
	road.sample_into(multimesh, distances)
	for index in 4:
		var frame := road.sample(distances[index])
		check_near(road.sample_positions(distances)[index], frame.origin)
		var row := multimesh.buffer.slice(16 * index)
		check_near(Vector3(row[3], row[7], row[11]), frame.origin)
		check_near(Vector3(row[2], row[6], row[10]), frame.basis.z)
		check_eq(row[12], 1.0)
	var buffer := multimesh.buffer
	buffer[12] = 0.25
	multimesh.buffer = buffer
	road.sample_into(multimesh, [1, 2])
	check_eq([multimesh.instance_count, multimesh.visible_instance_count], [4, 2])
	road.sample_into(multimesh, [1, 2, 3, 4, 5])
	check_eq([multimesh.instance_count, multimesh.buffer[12]], [5, 0.25])


func test_a_nan_is_an_error() -> void:
	var road: MeshSpline = add(Splines.road(BENDS))
	var multimesh := MultiMesh.new()
	expect_error("sample_positions: distance 1 is NaN")
	expect_error("sample_into: distance 1 is NaN")
	expect_error("sample_into: the MultiMesh is null")
	expect_error("sample_curvature: the distance is NaN")
	check_eq(road.sample_positions([1, NAN]), [])
	road.sample_into(multimesh, [1, NAN])
	road.sample_into(null, [1])
	road.sample_curvature(NAN)
	check_eq(multimesh.instance_count, 0)


func test_the_smooth_curve_has_no_jump_in_curvature() -> void:
	var road: MeshSpline = add(Splines.road(BENDS))
	var jump := func():
		var at := road.get_point_distance(1)
		return absf(road.sample_curvature(at - 1e-3) / road.sample_curvature(at + 1e-3) - 1)
	check(jump.call() > 0.1)
	road.curve_type = MeshSpline.CURVE_SMOOTH
	check(jump.call() < 0.02, str(jump.call()))
	road.curve_type = MeshSpline.CURVE_ROUNDED
	check_near(road.sample_curvature(road.get_point_distance(1)), 0.5)


func test_a_path_follow_agrees_with_sample() -> void:
	for case in 6:
		var road: MeshSpline = add(Splines.road(BENDS))
		road.curve_type = [0, 1, 3][case % 3]
		road.corner_radius = 5
		road.closed = case >= 3
		road.point_banks = [0, 0.5, -0.4, 0.2, 0]
		road.frame_mode = case % 2
		var path: Path3D = add(Path3D.new())
		path.curve = road.to_curve3d()
		var follow := PathFollow3D.new()
		path.add_child(follow)
		check_eq(path.curve.closed, road.closed, str(case))
		check_near(path.curve.get_baked_length(), road.get_length(), 0.02)
		var worst := Vector2.ZERO
		for step in 200:
			follow.progress_ratio = (step + 0.5) / 200
			var frame := road.sample(road.get_closest_distance(follow.position, follow.progress, 1))
			var turn := frame.basis.y.angle_to(follow.basis.y)
			worst = worst.max(Vector2(frame.origin.distance_to(follow.position), turn))
		check_near(worst.x, 0, 0.01, "position in case %d" % case)
		check_near(worst.y, 0, 0.02, "up in case %d" % case)
	check_eq(add(Splines.road([])).to_curve3d().point_count, 0)


func test_a_curve_of_too_many_points_is_refused() -> void:
	var corkscrew: MeshSpline = own(Splines.road([Vector3.ZERO, Vector3(0, 0, -5000)]))
	corkscrew.point_banks = [0, 1e5]
	expect_error("to_curve3d: the path rolls or bends so much")
	check_eq(corkscrew.to_curve3d().point_count, 0)


func test_children_and_arrays_give_the_same_mesh() -> void:
	var arrayed: MeshSpline = add(Splines.road(BENDS))
	var parent: MeshSpline = add(Splines.with_children(Splines.road([]), BENDS, SplinePoint))
	var last := mesh_bytes(arrayed.mesh)
	for case in [
		["point_handles_in", "handle_in", Vector3(-4, 0, 0), Vector3.ZERO],
		["point_handles_out", "handle_out", Vector3(0, 0, -4), Vector3.ZERO],
		["point_colors", "color", Color.RED, Color.WHITE],
	]:
		arrayed.set(case[0], range(5).map(func(i): return case[2] if i == 2 else case[3]))
		parent.get_child(2).set(case[1], case[2])
		await frames()
		check(mesh_bytes(arrayed.mesh) != last, case[0])
		last = mesh_bytes(arrayed.mesh)
		check_eq(mesh_bytes(parent.mesh), last, case[0])
	arrayed.point_sharps = [0, 1, 0, 0, 0]
	parent.get_child(1).sharp = true
	await frames()
	check(mesh_bytes(arrayed.mesh) != last)
	check_eq(mesh_bytes(parent.mesh), mesh_bytes(arrayed.mesh))
	arrayed.remove_point(0)
	check_eq([arrayed.point_sharps[0], arrayed.point_colors[1]], [1, Color.RED])


func test_a_handle_turns_with_its_point() -> void:
	var road: MeshSpline = add(Splines.with_children(Splines.road([]), BENDS, SplinePoint))
	road.get_child(0).handle_out = Vector3(0, 0, -5)
	road.get_child(0).rotation.y = PI / 2
	check_near(road.sample(0).basis.z, Vector3.RIGHT)


func test_vertices_have_colours_and_distances_only_when_asked() -> void:
	for uses_arrays in [false, true]:
		ProjectSettings.set_setting("splineworks/compatibility/use_surface_arrays", uses_arrays)
		var pipe: PipeSpline = add(PipeSpline.new())
		pipe.points = [Vector3.ZERO, Vector3(0, 0, -10)]
		check_eq([_arrays(pipe)[Mesh.ARRAY_COLOR], _arrays(pipe)[Mesh.ARRAY_CUSTOM0]], [null, null])
		pipe.point_colors = [Color.RED, Color.BLUE]
		pipe.point_sizes = [1, 2]
		pipe.write_distance = true
		pipe.lightmap_uv2 = uses_arrays
		var arrays := _arrays(pipe)
		var worst := 0.0
		for index in arrays[Mesh.ARRAY_VERTEX].size():
			var share := clampf(-arrays[Mesh.ARRAY_VERTEX][index].z / 10, 0, 1)
			var custom: PackedFloat32Array = arrays[Mesh.ARRAY_CUSTOM0].slice(2 * index)
			var blue: float = arrays[Mesh.ARRAY_COLOR][index].b
			worst = max(
				worst, abs(custom[0] - 10 * share), abs(custom[1] - share), abs(blue - share)
			)
		check_near(worst, 0, 0.01)
		check_mesh(pipe.mesh, false)
	ProjectSettings.set_setting("splineworks/compatibility/use_surface_arrays", false)


func test_instanced_tiles_have_them_too() -> void:
	var layer := Splines.tiles([Splines.box(Vector3(1, 1, 10))], SplineTiles.MODE_MULTIMESH)
	var spline := Splines.styled([layer], [Vector3.ZERO, Vector3(0, 0, -10)])
	spline.point_colors = [Color.RED, Color.RED]
	spline.write_distance = true
	var multimesh: MultiMesh = Splines.hidden(add(spline), "MultiMeshInstance3D")[0].multimesh
	check_eq(multimesh.buffer.slice(12), [1.0, 0.0, 0.0, 1.0, 5.0, 0.5, 0.0, 0.0])


func test_a_source_path_takes_the_side_arrays() -> void:
	var road: MeshSpline = add(Splines.road([]))
	road.source_path = add(Path3D.new())
	road.source_path.curve = Curve3D.new()
	road.source_path.curve.add_point(Vector3.ZERO)
	road.source_path.curve.add_point(Vector3(0, 0, -10))
	road.source_path.curve.set_point_tilt(1, -0.2)
	road.point_widths = [2, 6]
	road.point_banks = [0, 0.3]
	road.point_colors = [Color.RED, Color.BLUE]
	check_near(road.sample_across(10, 1), Vector3(3 * cos(0.5), 3 * sin(0.5), -10))
	check_eq(_arrays(road)[Mesh.ARRAY_COLOR][-1], Color.BLUE)
	check_eq(road.get_warnings(), [])
	road.point_widths = [2]
	check_warning(road, "point_widths has 1 values but source_path has 2")


func test_the_manager_finds_the_nearest_spline() -> void:
	var manager: SplineManager = add(SplineManager.new())
	var pipes := range(3).map(func(_i): return Splines.bare_pipe([Vector3.ZERO, Vector3(5, 0, 0)]))
	for index in 3:
		pipes[index].position.z = 10 * index
		manager.add_child(pipes[index])
	pipes[1].scale = Vector3.ONE * 0.5
	var found := manager.find_nearest(Vector3(1, 0, 13), 4)
	check_eq([found.spline, found.distance, found.position], [pipes[1], 2.0, Vector3(1, 0, 10)])
	check_eq(manager.find_nearest(Vector3(1, 0, 13), 2.9), {})
	pipes[1].free()
	check_eq(manager.find_nearest(Vector3(1, 0, 13), INF).spline, pipes[2])
	manager.add_child(Splines.road([Vector3(0, 0, 13), Vector3(5, 0, 13)]))
	check(manager.find_nearest(Vector3(1, 0, 13), 1).spline is MeshSpline)
	expect_error("find_nearest: the point")
	check_eq(manager.find_nearest(Vector3(NAN, 0, 0), 1), {})
