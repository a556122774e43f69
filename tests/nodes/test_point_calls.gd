@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const LINE: Array[Vector3] = [Vector3.ZERO, Vector3(4, 0, 0), Vector3(8, 0, 0)]


func _splines() -> Array:
	return [
		Splines.bare_pipe(LINE),
		Splines.road(LINE),
		Splines.with_children(PipeSpline.new(), LINE),
		Splines.with_children(Splines.road([]), LINE, SplinePoint),
	]


func _positions(spline: Node) -> Array:
	return range(spline.get_point_count()).map(spline.get_point_position)


func test_they_work_on_arrays_and_children_with_one_build() -> void:
	for spline in _splines():
		add(spline).add_child(OmniLight3D.new())
		await frames(2)
		var builds := Splines.builds_of(spline)
		spline.add_point(Vector3(12, 0, 0))
		spline.add_point(Vector3(-4, 0, 0), 0)
		spline.add_point(Vector3(6, 0, 0), 3)
		spline.remove_point(1)
		spline.set_point_position(1, Vector3(1, 0, 0))
		check_eq(_positions(spline).map(func(at): return at.x), [-4.0, 1.0, 6.0, 8.0, 12.0])
		check_near(spline.get_point_distance(2), 10)
		await frames(2)
		check_eq([builds.size(), spline.get_warnings()], [1, PackedStringArray()])
		check_near(spline.sample(99).origin, Vector3(12, 0, 0))
		var is_owned := func(child): return child.owner == spline or child is OmniLight3D
		check(spline.get_children().all(is_owned))


func test_an_empty_spline_gets_points_and_the_side_arrays_keep_in_step() -> void:
	var road: MeshSpline = add(Splines.road([]))
	for position in LINE:
		road.add_point(position)
	road.point_widths = [1, 2, 3]
	road.add_point(Vector3(2, 0, 0), 1)
	road.add_point(Vector3(12, 0, 0))
	road.remove_point(0)
	check_eq([road.points.size(), road.point_banks.size(), road.get_child_count()], [4, 0, 0])
	check_eq(road.point_widths, [-1.0, 2.0, 3.0, -1.0])
	check_near(road.sample_width(road.get_point_distance(2)), 3)


func test_positions_are_local_for_a_top_level_child_and_a_source_path() -> void:
	var pipe: PipeSpline = add(Splines.with_children(PipeSpline.new(), LINE))
	pipe.transform = Transform3D(Basis(Vector3.UP, 1), Vector3(1, 2, 3))
	pipe.get_child(2).top_level = true
	pipe.get_child(2).rotation.x = 1
	pipe.set_point_position(2, Vector3(9, 1, 0))
	check_near(pipe.get_child(2).global_position, pipe.to_global(Vector3(9, 1, 0)))
	check_near(pipe.get_point_position(2), Vector3(9, 1, 0))
	pipe.source_path = add(Path3D.new())
	pipe.source_path.curve = Curve3D.new()
	pipe.source_path.curve.add_point(Vector3.UP)
	check_eq(pipe.get_point_count(), 1)
	check_near(pipe.get_point_position(0), pipe.to_local(Vector3.UP))
	expect_error("remove_point: the points come from source_path")
	pipe.remove_point(0)


func test_a_bad_index_or_position_is_an_error_and_changes_nothing() -> void:
	for method in [
		"get_point_position", "get_point_distance", "set_point_position", "remove_point"
	]:
		expect_error(method + ": the index 3 is out of range")
	expect_error("add_point: the index 4 is out of range")
	expect_error("add_point: the index -2 is out of range")
	expect_error("is not finite")
	for spline in _splines().map(own):
		spline.get_point_position(3)
		spline.get_point_distance(3)
		spline.set_point_position(3, Vector3.ONE)
		spline.remove_point(3)
		spline.add_point(Vector3.ONE, 4)
		spline.add_point(Vector3.ONE, -2)
		spline.set_point_position(0, Vector3.INF)
		check_eq(_positions(spline), LINE)
