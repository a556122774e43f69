@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const BENDS: Array[Vector3] = [
	Vector3.ZERO, Vector3(0, 0, -20), Vector3(20, 2, -30), Vector3(20, 0, -60), Vector3(0, 0, -70)
]


## Global points down both edges.
func _edges(road: MeshSpline, from := 0.0, to := -1.0) -> Array:
	var end := road.get_length() if to < 0 else to
	var edge := func(i): return road.sample_across(lerpf(from, end, (i / 2 + 0.5) / 50), i % 2)
	return range(100).map(edge).map(road.to_global)


func _check_same(actual: Array, expected: Array, message := "") -> void:
	check_near(
		range(100).map(func(i): return actual[i].distance_to(expected[i])).max(), 0, 0.01, message
	)


func _level() -> Node3D:
	var level: Node3D = add(Node3D.new())
	level.transform = Transform3D(Basis(Vector3.UP, 0.5), Vector3(3, 1, 2))
	return level


func test_a_split_and_a_join_move_no_edge() -> void:
	for kind in [null, Node3D, SplinePoint]:
		for curve in 4:
			var road := Splines.road([] if kind else BENDS)
			if kind:
				Splines.with_children(road, BENDS, kind)
			else:
				road.point_widths = [4, 6, 3, 8, 5]
			road.curve_type = curve
			road.corner_radius = 8
			road.auto_bank = 0.2
			road.position.x = 7
			_level().add_child(road)
			var before := [_edges(road, 0, 42), _edges(road, 42), _edges(road)]
			var rest := road.split(42)
			check_eq(rest.get_parent(), road.get_parent())
			_check_same(_edges(road), before[0], str(curve))
			_check_same(_edges(rest), before[1], str(curve))
			check_mesh(rest.mesh, false)
			road.join(rest)
			_check_same(_edges(road), before[2], str(curve))
			await frames()
			check(not is_instance_valid(rest))
			check_eq(road.get_warnings(), [])


func test_a_road_on_terrain_splits_where_it_lies() -> void:
	var ground: Node = add(Node.new())
	var script := GDScript.new()
	script.source_code = "@tool\nextends Node\nfunc get_height(at): return 3 * sin(at.z * 0.1)"
	script.reload()
	ground.set_script(script)
	var road: MeshSpline = Splines.road(BENDS)
	road.terrain_mode = MeshSpline.TERRAIN_NODE
	road.terrain_node = ground
	_level().add_child(road)
	var before := [_edges(road, 0, 33), _edges(road, 33)]
	var rest := road.split(33)
	_check_same(_edges(road), before[0])
	_check_same(_edges(rest), before[1])


func test_the_parts_are_saved_with_their_settings_points_and_children() -> void:
	var level := _level()
	var pipe: PipeSpline = Splines.with_children(Splines.bare_pipe(), BENDS)
	pipe.radius = 0.3
	pipe.start_piece = PipeSpline.END_WALL_PLATE
	pipe.end_piece = PipeSpline.END_BLIND_FLANGE
	pipe.trim_end = 0.9
	pipe.add_to_group("drains", true)
	var lamp := OmniLight3D.new()
	pipe.get_child(3).add_child(lamp)
	level.add_child(pipe, true)
	for node in [pipe, lamp] + pipe.get_children():
		node.owner = level
	var place := lamp.global_position
	var trimmed := 0.1 * pipe.get_length()
	var rest := pipe.split(30)
	check_eq([pipe.start_piece, pipe.end_piece, rest.start_piece, rest.end_piece], [2, 0, 0, 1])
	check_eq([pipe.trim_end, rest.radius, rest.is_in_group("drains")], [1.0, 0.3, true])
	check_near((1 - rest.trim_end) * rest.get_length(), trimmed, 1e-3)
	check(rest.is_ancestor_of(lamp))
	check_near(lamp.global_position, place)
	var copy: Node = add(Splines.open(Splines.save(level, "split")))
	check_eq(copy.get_children().map(func(part): return part.get_point_count()), [3, 4])
	check_eq(mesh_bytes(copy.get_child(1).mesh), mesh_bytes(rest.mesh))
	rest.add_child(Camera3D.new(), true)
	pipe.join(rest)
	check_eq([pipe.end_piece, pipe.get_point_count(), pipe.has_node("Camera3D")], [1, 6, true])
	check_near(lamp.global_position, place)
	await frames()


func test_branches_stay_joined() -> void:
	var host: PipeSpline = Splines.with_children(
		Splines.bare_pipe(), [0, 5, 10, 15].map(func(x): return Vector3(x, 0, 0))
	)
	var branch := Splines.bare_pipe([Vector3(0, 3, 0), Vector3(0, 3, 4), Vector3(0, 6, 4)])
	host.get_child(2).add_child(branch)
	_level().add_child(host)
	var tip := branch.to_global(branch.sample(100).origin)
	var rest := host.split(7)
	check_eq(rest.get_placements().map(func(each): return each.kind), ["junction"])
	var twig := branch.split(5)
	check_near(twig.to_global(twig.sample(100).origin), tip)
	check_near(twig.to_global(twig.sample(0).origin), branch.to_global(branch.sample(100).origin))
	check_near(branch.get_length(), 5, 0.01)
	rest.rebuild()
	check_eq(rest.get_placements().size(), 1)


func test_a_loop_opens_into_two() -> void:
	for curve in [MeshSpline.CURVE_CATMULL_ROM, MeshSpline.CURVE_ROUNDED]:
		var road: MeshSpline = Splines.with_children(Splines.road([]), BENDS.slice(1), SplinePoint)
		road.closed = true
		road.curve_type = curve
		_level().add_child(road)
		var before := [_edges(road, 0, 50), _edges(road, 50)]
		var rest := road.split(50)
		check_eq([road.closed, rest.closed], [false, false])
		_check_same(_edges(road), before[0])
		_check_same(_edges(rest), before[1])


func test_a_join_bridges_a_gap_between_arrays_and_children() -> void:
	var level := _level()
	var road := Splines.road(BENDS)
	var other: MeshSpline = Splines.with_children(Splines.road([]), BENDS)
	other.transform = Transform3D(Basis(Vector3.UP, 0.8), Vector3(-20, 1, -90))
	other.width = 7
	level.add_child(road)
	level.add_child(other)
	var lengths := [road.get_length(), other.get_length()]
	var before := [_edges(road), _edges(other)]
	road.join(other)
	_check_same(_edges(road, 0, lengths[0]), before[0])
	_check_same(_edges(road, road.get_length() - lengths[1]), before[1])
	check_eq(road.get_warnings(), [])
	await frames()


func test_extend_leaves_the_old_end_alone() -> void:
	var road: MeshSpline = add(Splines.road(BENDS))
	var length := road.get_length()
	var before := _edges(road)
	road.extend(Vector3(0, 0, -100))
	_check_same(_edges(road, 0, length), before)
	check_eq(road.get_point_position(5), Vector3(0, 0, -100))


func test_what_cannot_be_done_changes_nothing() -> void:
	var road: MeshSpline = add(Splines.road(BENDS))
	for text in ["is not on the path", "must be a MeshSpline", "is this one", "not finite"]:
		expect_error(text)
	for distance in [NAN, 0, 1e6]:
		check_eq(road.split(distance), null)
	road.join(null)
	road.join(add(Splines.bare_pipe(BENDS)))
	road.join(road)
	road.extend(Vector3.INF)
	expect_error("the other spline: A path needs at least two points")
	road.join(add(Splines.road([])))
	expect_error("split: the points come from source_path")
	road.source_path = add(Path3D.new())
	road.split(5)
	check_eq(road.points, BENDS)


func test_a_spline_with_no_parent_or_name_splits_and_joins() -> void:
	var road := Splines.road(BENDS)
	var length := road.get_length()
	var rest := road.split(30)
	check_eq(rest.get_parent(), null)
	check_near(rest.get_length(), length - 30, 0.01)
	road.join(rest)
	check_near(road.get_length(), length, 0.01)
	road.free()
	await frames(2)


func test_a_point_that_needs_handles_keeps_all_that_the_user_gave_it() -> void:
	var row := [Vector3.ZERO, Vector3(4, 0, -9), Vector3(-3, 0, -18), Vector3(2, 0, -30)]
	var edits := [func(road): road.split(14.0), func(road): road.extend(Vector3(20, 0, -33))]
	for edit in edits:
		var level: Node3D = add(Node3D.new())
		var road := Splines.with_children(Splines.road([]), row, Marker3D)
		level.add_child(road)
		var watcher := Node3D.new()
		level.add_child(watcher)
		for point: Marker3D in road.get_children():
			point.name = "Stop%d" % point.get_index()
			point.owner = level
			point.unique_name_in_owner = true
			point.editor_description = "about " + point.name
			point.gizmo_extents = 3
			point.process_priority = 7
			point.add_to_group("stops", true)
			point.set_meta("fare", 2)
			point.ready.connect(watcher.set_meta.bind(point.name, true), CONNECT_PERSIST)
			watcher.ready.connect(point.set_meta.bind("called", true), CONNECT_PERSIST)
		edit.call(road)
		await frames(2)
		watcher.ready.emit()
		var points := range(4).map(func(index): return level.get_node("%%Stop%d" % index))
		check(points.any(func(point): return point is SplinePoint))
		for point: Marker3D in points:
			point.ready.emit()
			check_eq(point.editor_description, "about " + point.name)
			check_eq([point.gizmo_extents, point.process_priority], [3.0, 7])
			check(point.is_in_group("stops") and point.get_meta("fare") == 2)
			check(point.has_meta("called") and watcher.has_meta(point.name))
