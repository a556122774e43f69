@tool
extends "res://tests/support/suite.gd"
## What a game asks of pipework: tees, cuts, connections, traces and overlaps.

const Splines := preload("res://tests/support/splines.gd")
const BENT := [Vector3.ZERO, Vector3(10, 0, 0), Vector3(10, 0, 10)]
const LINE := [Vector3.ZERO, Vector3(5, 0, 0), Vector3(10, 0, 0)]

var _level: Node3D


func _pipe(points: Array, has_children := true) -> PipeSpline:
	if not is_instance_valid(_level):
		_level = add(Node3D.new())
	var pipe := Splines.bare_pipe([] if has_children else points)
	_level.add_child(Splines.with_children(pipe, points if has_children else [], SplinePoint), true)
	return pipe


func _riser(host: PipeSpline, distance: float) -> PipeSpline:
	var riser := host.branch(distance)
	riser.add_point(Vector3(0, 2, 0))
	return riser


func _stretches(pipe: PipeSpline, distance: float) -> Array:
	var numbers := func(each): return Vector3(each.from, each.to, each.travelled)
	return pipe.trace(distance).map(numbers)


func _tip(pipe: PipeSpline, end: float) -> Vector3:
	return pipe.to_global(pipe.sample(end * pipe.get_length()).origin)


func test_a_tee_leaves_its_host_where_it_is_on_a_straight_and_a_bend() -> void:
	for has_children in [true, false]:
		var host := _pipe(BENT, has_children)
		host.corner_radius = 3.0
		host.radius = 0.2
		host.point_sizes = [] if has_children else [1, 1, 1]
		var length := host.get_length()
		for distance in [2.0, 8.5]:
			var place := host.sample(distance).origin
			var riser := _riser(host, distance)
			check_near([host.get_length(), riser.get_length(), riser.radius], [length, 2.0, 0.2])
			check_near([host.sample(distance).origin, _tip(riser, 0)], [place, place], 1e-3)
			check_eq(riser.get_connections()[0].pipe, host)
			check_near(riser.get_connections()[0].other_distance, distance, 1e-3)
		await frames(2)
		var junctions := host.get_placements().filter(func(each): return each.kind == "junction")
		check_eq(
			[junctions.size(), host.get_connections().size(), host.get_warnings().size()], [2, 2, 0]
		)
		check_mesh(host.mesh, false)


func test_a_trace_sees_valves_and_moves_at_once() -> void:
	var main := _pipe(LINE)
	var riser := _riser(main, 8)
	var valve: SplinePoint = main.get_child(1)
	valve.fitting = SplinePoint.FITTING_VALVE
	check_near(_stretches(main, 1), [Vector3(1, 0, 0), Vector3(1, 10, 0), Vector3(0, 2, 7)])
	await frames(2)
	var top := main.get_aabb().end.y
	var opened := mesh_bytes(main.mesh)
	valve.open = false
	check_near(_stretches(main, 1), [Vector3(1, 0, 0), Vector3(1, 5, 0)])
	await frames(2)
	check(mesh_bytes(main.mesh) != opened and main.get_aabb().end.y <= top, "the wheel is down")
	main.get_child(0).position.x = -1
	check_near(_stretches(riser, 2), [Vector3(2, 0, 0), Vector3(9, 6, 2), Vector3(9, 11, 2)])


func test_connections_outlast_saving_and_reach_sockets_and_other_scenes() -> void:
	var main := _pipe(LINE, false)
	main.owner = _level
	var link := _riser(main, 3)
	link.end_point = main.branch(7).get_parent()
	link.add_point(Vector3(4, 2, 0))
	var loaded: Node3D = add(Splines.open(Splines.save(_level, "teed")))
	var copy: PipeSpline = loaded.get_child(0)
	check_eq(copy.get_connections().map(func(each): return roundi(each.distance)), [3, 7])
	var pump := Marker3D.new()
	_level.add_child(pump)
	pump.position = Vector3(7, -3, 0)
	pump.rotation.x = PI / 2
	var feed := _pipe([])
	feed.start_point = pump
	feed.end_point = copy.get_node("Tee2")
	check_eq(feed.get_connections()[0], {"distance": 0.0, "socket": pump})
	check_eq(feed.trace(0).filter(func(each): return each.pipe == copy).size(), 2)
	check(feed.trace(0).all(func(each): return each.pipe != main))


func test_a_cut_leaves_every_branch_standing() -> void:
	for has_children in [true, false]:
		var main := _pipe(LINE, has_children)
		var risers := [1.0, 4.0, 8.0].map(func(distance): return _riser(main, distance))
		var twig: PipeSpline = risers[1].branch(1)
		twig.add_point(Vector3(0, 0, 1))
		var rest := main.cut(3, 6)
		await frames(2)
		check_near(
			[main.get_length(), rest.get_length(), _tip(rest, 0)], [3.0, 4.0, Vector3(6, 0, 0)]
		)
		check_near(risers.map(_tip.bind(0)), [Vector3(1, 0, 0), Vector3(4, 0, 0), Vector3(8, 0, 0)])
		var others := risers.map(
			func(riser): return riser.get_connections().map(func(each): return each.pipe)
		)
		check_eq(others, [[main], [twig], [rest]])
		check_eq(rest.cut(1, 4), null)
		var beyond := main.cut(0, 2)
		check_near([main.get_length(), beyond.get_length()], [0.0, 1.0])
		main.free()
		await frames(2)
		check_near(risers.map(func(riser): return riser.get_length()), [2.0, 2.0, 2.0])


func test_bad_distances_change_nothing() -> void:
	var main := _pipe(LINE)
	for distance in [-1.0, 11.0, NAN]:
		for call in ["branch", "cut", "trace"]:
			expect_error(call + ": ")
		check_eq(
			[main.branch(distance), main.cut(2, distance), main.trace(distance).size()],
			[null, null, 0]
		)
	expect_error("must be less")
	check_eq([main.cut(5, 2) == null, roundi(main.get_length())], [true, 10])


func test_overlaps_are_pipes_and_bodies_but_not_joints_or_a_floor() -> void:
	var main := _pipe(LINE)
	main.collision_enabled = true
	var riser := _riser(main, 2)
	main.branch(2).add_point(Vector3(0, 0, 2))
	var crossing := _pipe([Vector3(7, 0.15, -3), Vector3(7, 0.15, 3)], false)
	var crate := Splines.block(Vector3.ONE, Vector3(2, 2, 0))
	_level.add_child(crate)
	_level.add_child(Splines.block(Vector3(4, 1, 4), Vector3(7, -0.6, 0)))
	await physics_frames(3)
	check_eq(
		[main.get_overlaps(), riser.get_overlaps(), riser.get_overlaps(2)],
		[[crossing], [crate], []]
	)
	crossing.position.y = 0.1
	check_eq(main.get_overlaps(), [])
	riser.add_point(Vector3(2, 2, 0))
	riser.add_point(Vector3(2, -1, 0))
	check_eq(riser.get_overlaps(0), [main])


func test_a_ray_hits_the_wheel_of_a_valve() -> void:
	var main := _pipe(LINE)
	main.collision_enabled = true
	main.get_child(1).fitting = SplinePoint.FITTING_VALVE
	await edits_pause()
	await physics_frames(3)
	var ray := PhysicsRayQueryParameters3D.create(Vector3(5, 0.38, 2), Vector3(5, 0.38, -2))
	check(not main.get_world_3d().direct_space_state.intersect_ray(ray).is_empty())


func test_a_host_sees_a_new_joint_and_silent_moves_at_once() -> void:
	var main := _pipe(LINE)
	var link := _pipe([Vector3(5, 3, 0)], false)
	await frames(2)
	link.end_point = main.get_child(1)
	check_near(_stretches(main, 0), [Vector3(0, 10, 0), Vector3(3, 0, 5)])
	var riser := _riser(main, 8)
	await frames(2)
	riser.get_parent().position.x = 9
	link.position.y = 1
	check_near(_stretches(main, 0), [Vector3(0, 10, 0), Vector3(4, 0, 5), Vector3(0, 2, 9)])


func test_a_fills_pipes_are_traced_and_teed_into() -> void:
	var fill: PipeFill = add(Splines.fill_in_room(Vector3(12, 4, 10)))
	fill.count = 20
	await fill.generated
	var pipes := fill.get_pipes()
	var branches := pipes.filter(func(pipe): return pipe.get_connections().size() > 0)
	check(branches.size() > 1)
	for pipe in branches:
		var other: PipeSpline = pipe.get_connections()[0].pipe
		check(pipe.trace(0).any(func(stretch): return stretch.pipe == other))
	var riser := _riser(pipes[0], 0.5)
	check(pipes[0].trace(0).any(func(stretch): return stretch.pipe == riser))


func test_a_cut_ring_stays_joined_and_a_bypass_keeps_its_last_leg() -> void:
	var ring := _pipe(BENT + [Vector3(0, 0, 10)], false)
	ring.closed = true
	var length := ring.get_length()
	ring.cut(5, 6)
	var reached := ring.trace(1).map(func(stretch): return absf(stretch.to - stretch.from))
	check_near(reached.reduce(func(a, b): return a + b), length - 1, 0.01)
	var main := _pipe(LINE, false)
	var bypass := _riser(main, 2)
	bypass.add_point(Vector3(5, 2, 0))
	bypass.end_point = main.branch(7).get_parent()
	length = bypass.get_length()
	main.cut(6, 8)
	await frames(2)
	check_near([bypass.get_length(), bypass.get_warnings().size()], [length, 0])
