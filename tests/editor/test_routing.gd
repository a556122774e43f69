@tool
extends "res://tests/support/viewport_suite.gd"
## The Route mode.

const FROM := Vector3(-2, 0, 1)
const TO := Vector3(4, 0, 1)
const OLD := [Vector3(-2, 1, -2), Vector3(0, 1, -2), Vector3(2, 1, -2), Vector3(4, 1, -2)]


## A floor, with a low wall between FROM and TO.
func _room(source: Node3D, others := []) -> PipeSpline:
	var ground := Splines.block(Vector3(20, 1, 20), Vector3(0, -0.5, 0))
	var wall := Splines.block(Vector3(0.4, 1, 2), Vector3(1, 0.5, 1))
	var pipe: PipeSpline = await open([source] + others + [ground, wall])
	await physics_frames(3)
	return pipe


func _route() -> void:
	await push(&"route")
	await click(FROM)
	await click(TO)


func _check_route(pipe: PipeSpline, from := FROM, to := TO) -> void:
	var length := pipe.get_length()
	check_near(pipe.to_global(pipe.sample(0).origin), from, 0.01)
	check_near(pipe.to_global(pipe.sample(length).origin), to, 0.01)
	var wall := AABB(Vector3(0.8, 0, 0), Vector3(0.4, 1, 2)).grow(pipe.radius)
	var lines: PackedVector3Array = pipe.global_transform * pipe._get_centre_lines()
	for index in range(0, lines.size(), 2):
		check(not wall.intersects_segment(lines[index], lines[index + 1]))


func test_two_clicks_route_a_pipe_in_its_own_space() -> void:
	var pipe := await _room(Splines.with_children(PipeSpline.new(), OLD))
	pipe.transform = Transform3D(Basis(Vector3.UP, PI / 2), Vector3(1, 2, 0))
	pipe.closed = true
	await select(pipe.get_child(1))
	await one_step(_route)
	_check_route(pipe)
	check_eq([plugin().tools.mode_name, pipe.closed], [&"route", false])


func test_a_route_leaves_a_concave_floor_upwards() -> void:
	var ground := CSGBox3D.new()
	ground.size = Vector3(10, 0.2, 6)
	ground.position.y = -0.1
	ground.use_collision = true
	var pipe: PipeSpline = await open([PipeSpline.new(), ground])
	await physics_frames(3)
	await one_step(_route)
	check(Array(pipe._get_point_positions()).all(func(at): return at.y >= 0))


func test_empty_pipes_and_arrays_are_routed() -> void:
	for points in [[], OLD]:
		var pipe := await _room(Splines.bare_pipe(points))
		await one_step(_route)
		_check_route(pipe)
		check_eq(pipe.points.is_empty(), points.is_empty())


func test_what_the_points_carry_is_kept() -> void:
	var source := Splines.with_children(PipeSpline.new(), OLD, SplinePoint)
	source.get_child(0).add_child(OmniLight3D.new(), true)
	source.get_child(1).add_child(Splines.with_children(PipeSpline.new(), [Vector3.UP]), true)
	source.add_child(OmniLight3D.new(), true)
	var pipe := await _room(source, [Splines.with_children(PipeSpline.new(), [Vector3(2, 4, -2)])])
	var before := pipe.get_children()
	root.get_child(1).end_point = before[2]
	await frames(2)
	await one_step(_route)
	_check_route(pipe)
	check_eq(before.map(pipe.is_ancestor_of), [true, true, true, false, true])
	for joined: PipeSpline in [before[1].get_child(0), root.get_child(1)]:
		check(joined.get_length() > 0.5, "still joined")


func test_more_points_in_use_than_the_route_has() -> void:
	var pipe := await _room(Splines.with_children(PipeSpline.new(), OLD, SplinePoint))
	var before := pipe.get_children()
	for point in before:
		point.fitting = SplinePoint.FITTING_GAUGE
	await push(&"route")
	await click(FROM)
	await one_step(click.bind(FROM + Vector3.BACK))
	check(before.all(pipe.is_ancestor_of))


func test_a_branch_is_routed_from_its_junction() -> void:
	var host := await _room(Splines.with_children(PipeSpline.new(), OLD))
	await select(host.get_child(1))
	await push(&"branch")
	await push(&"route")
	await one_step(click.bind(TO))
	var branch: PipeSpline = host.get_child(1).get_child(0)
	_check_route(branch, OLD[1], TO)
	check_eq(branch.get_warnings(), PackedStringArray())
	branch.end_point = host.get_child(2)
	branch.get_child(-1).global_position = OLD[2] + Vector3.UP
	await frames(2)
	await one_step(click.bind(TO))
	check_points(branch, [Vector3(0, 1, 0), Vector3(2, 1, 0)])


func test_no_route_is_a_toast_and_no_step() -> void:
	var pipe := await _room(Splines.with_children(PipeSpline.new(), OLD))
	await push(&"route")
	await click(FROM)
	await click(FROM)
	check_points(pipe, OLD)
	check(not history.has_undo())
	check(was_toasted("No route was found"))


func test_escape_forgets_the_first_click() -> void:
	var pipe := await _room(Splines.with_children(PipeSpline.new(), OLD), [MeshSpline.new()])
	await push(&"route")
	await click(Vector3(0, 0, 3))
	await key(KEY_ESCAPE)
	await one_step(_route)
	_check_route(pipe)
	await select(root.get_child(1))
	check(not plugin().toolbar.buttons.route.visible)
