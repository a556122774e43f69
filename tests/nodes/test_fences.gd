@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const STYLES := "res://addons/splineworks/presets/styles/"
const CORNER: Array[Vector3] = [Vector3.ZERO, Vector3(0, 0, -7), Vector3(5, 0, -7)]
const LINE: Array[Vector3] = [
	Vector3.ZERO, Vector3(0, 0, -4), Vector3(0, 0, -7), Vector3(0, 0, -12)
]


func _linear(layers: Array, points: Array) -> MeshSpline:
	var spline := Splines.styled(layers, points)
	spline.curve_type = MeshSpline.CURVE_LINEAR
	return spline


func _places(spline: MeshSpline) -> Array:
	return spline.get_placements().map(func(placement): return placement.transform.origin)


func test_posts_stand_on_the_ends_and_the_corner() -> void:
	var posts := Splines.tiles([Splines.box(Vector3(0.1, 1, 0.1))])
	posts.anchor = SplineTiles.ANCHOR_JOINTS
	posts.tile_length = 2.4
	var places := _places(add(_linear([posts], CORNER)))
	check_eq(places.size(), 6)
	for point in CORNER:
		check_eq(places.filter(point.is_equal_approx).size(), 1, str(point))


func test_a_start_piece_keeps_its_length() -> void:
	var tiles := Splines.tiles([Splines.box(Vector3(1, 1, 4))])
	tiles.start_template = Splines.box(Vector3(1, 1, 0.5))
	tiles.keep_lengths = true
	var places := _places(add(_linear([tiles], [Vector3.ZERO, Vector3(0, 0, -24.5)])))
	check_eq(places.size(), 7)
	check_near(places[0].z, -0.25)


func test_tiles_are_spaced_along_their_own_line() -> void:
	var tiles := Splines.tiles([Splines.box(Vector3.ONE * 0.1)], SplineTiles.MODE_MULTIMESH)
	tiles.tile_length = 2
	tiles.across = 0
	tiles.own_line = true
	var around := func(i): return Vector3(10, 0, 0).rotated(Vector3.UP, TAU * i / 24)
	var ring := Splines.styled([tiles], range(24).map(around))
	ring.closed = true
	ring.width = 10
	var places := _places(add(ring))
	check_eq(places.size(), roundi(TAU * 5 / 2))
	check_near(places[3].length(), 5, 0.01)


func test_guard_posts_stay_out_of_the_road_at_a_corner() -> void:
	var road := _linear([], [Vector3.ZERO, Vector3(0, 0, -20), Vector3(20, 0, -20)])
	road.style = load(STYLES + "guard_rail.tres")
	road.width = 8
	for place: Vector3 in _places(add(road)):
		check(road.sample(road.get_closest_distance(place)).origin.distance_to(place) > 3.99)


func test_an_upright_wall_is_vertical_on_a_sloped_corner() -> void:
	var wall := Splines.sweep(
		[Vector2(-0.1, 0), Vector2(0.1, 0), Vector2(0.1, 2), Vector2(-0.1, 2)]
	)
	wall.upright = true
	var spline: MeshSpline = add(_linear([wall], [Vector3.ZERO, CORNER[1], Vector3(10, 5, -7)]))
	var measured := check_mesh(spline.mesh)
	check_near(measured.aabb.end, Vector3(10, 7, 0), 1e-3)
	check_near(measured.volume, 0.4 * 17, 0.05)


func test_start_up_holds_a_pipe_that_swings_through_the_vertical() -> void:
	var pipe: PipeSpline = add(Splines.bare_pipe([Vector3.ZERO, Vector3.UP]))
	pipe.start_up = Vector3.BACK
	for lean in [-0.1, -0.001, 0.0, 0.001, 0.1]:
		pipe.set_point_position(1, Vector3(lean, 1, 0))
		check_near(pipe.sample(0.5).basis.y, Vector3.BACK, 1e-3)


func test_a_layer_is_hidden_from_a_point_to_the_next() -> void:
	var layers := [Splines.sweep(Splines.square(0.5)), Splines.sweep(Splines.square(0.25))]
	var arrayed: MeshSpline = add(_linear(layers, LINE))
	arrayed.point_hidden_layers = [0, 1]
	var parent: MeshSpline = add(Splines.with_children(_linear(layers, []), LINE, SplinePoint))
	parent.get_child(1).hidden_layers = 1
	await frames(2)
	check_near(check_mesh(arrayed.mesh).volume, 9 + 12 * 0.25, 1e-3)
	check_eq(mesh_bytes(parent.mesh), mesh_bytes(arrayed.mesh))
	arrayed.add_point(Vector3(0, 0, 1), 0)
	check_eq(arrayed.point_hidden_layers[2], 1)


func test_the_preset_fence_has_a_gate_between_two_posts() -> void:
	var fence := _linear([], LINE)
	fence.style = load(STYLES + "post_and_rail.tres")
	fence.point_hidden_layers = [0, 3, 0, 0]
	var gates: Array = add(fence).get_placements().filter(func(tile): return tile.template == -3)
	check_eq(gates.size(), 1)
	check_near(gates[0].transform.origin.z, -5.5)
	for edge in [LINE[1], LINE[2]]:
		check_eq(_places(fence).filter(edge.is_equal_approx).size(), 1)
	check_mesh(fence.mesh)
	check_eq(fence.get_warnings(), [])


func test_a_style_in_a_style_is_one_layer() -> void:
	var rail: SplineStyle = load(STYLES + "guard_rail.tres")
	var nested: MeshSpline = add(_linear([SplineRoad.new(), rail], LINE))
	var flat: MeshSpline = add(_linear([SplineRoad.new()] + rail.layers, LINE))
	check_eq(mesh_bytes(nested.mesh), mesh_bytes(flat.mesh))
	nested.point_hidden_layers = [2, 2, 2]
	await frames(2)
	check_near(check_mesh(nested.mesh, false).area, 12 * nested.width, 1e-3)


func test_a_style_that_contains_itself_is_named() -> void:
	var spline := _linear([SplineRoad.new()], LINE)
	var inner := SplineStyle.new()
	inner.layers = [spline.style]
	spline.style.layers += [inner]
	check_warning(add(spline), "contains itself")
	check_near(check_mesh(spline.mesh, false).area, 12 * spline.width, 1e-3)
	inner.layers = []


func test_a_panel_that_is_long_in_x_gets_a_warning() -> void:
	var tiles := Splines.tiles([Splines.box(Vector3(2, 1, 0.1))])
	check_warning(add(_linear([tiles], LINE)), "forward_axis of +X")


func test_an_outline_may_touch_itself() -> void:
	var outline := [Vector2(0, 0), Vector2(2, 0), Vector2(2, 2), Vector2(1, 0), Vector2(0, 2)]
	var spline: MeshSpline = add(_linear([Splines.sweep(outline)], LINE))
	check_near(check_mesh(spline.mesh).volume, 2 * 12, 1e-3)


func test_followers_and_a_lone_child_leave_the_points_alone() -> void:
	var road: MeshSpline = add(_linear([SplineRoad.new()], LINE))
	for type in [Node3D, RemoteTransform3D, PathFollow3D, RemoteTransform3D]:
		road.add_child(type.new())
		await frames(2)
		check_near(road.get_length(), 12)


func test_tilts_agree_with_a_path_follower() -> void:
	var path: Path3D = add(Path3D.new())
	path.curve = Curve3D.new()
	path.curve.bake_interval = 0.02
	path.curve.add_point(Vector3.ZERO, Vector3.ZERO, Vector3(0, 0, -9))
	path.curve.add_point(Vector3(4, 1, -10), Vector3(-0.5, 0, 0), Vector3(0.5, 0, 0))
	path.curve.add_point(Vector3(14, 0, -10))
	for index in 3:
		path.curve.set_point_tilt(index, [0.0, 1.5, -0.5][index])
	var road := Splines.road([])
	road.frame_mode = MeshSpline.FRAME_TRANSPORT
	road.source_path = path
	add(road)
	for distance in range(1, 22):
		var expected := path.curve.sample_baked_with_rotation(distance, false, true)
		check_near(road.sample(distance).basis.y, expected.basis.y, 0.02)


func test_collision_of_instances_counts_towards_a_limit() -> void:
	var spheres := Splines.tiles([SphereMesh.new()], SplineTiles.MODE_MULTIMESH)
	var spline := _linear([spheres], [Vector3.ZERO, Vector3(0, 0, -4700)])
	spline.collision_enabled = true
	check_warning(add(spline), "max_collision_triangles")


func test_a_wall_has_a_gate_only_where_that_layer_is_hidden_too() -> void:
	var wall: MeshSpline = add(MeshSpline.new())
	wall.style = load("res://addons/splineworks/presets/styles/stone_wall.tres")
	wall.points = range(6).map(func(index): return Vector3(3 * index, 0, 0))
	wall.rebuild()
	check_eq([wall.get_placements(), wall.get_warnings()], [[], PackedStringArray()])
	wall.point_hidden_layers = [0, 0b011, 0, 0b111, 0, 0]
	wall.rebuild()
	check_near(wall.get_placements().map(func(gate): return gate.distance).pop_back(), 10.5)
	check_eq([wall.get_placements().size(), wall.get_warnings()], [1, PackedStringArray()])
