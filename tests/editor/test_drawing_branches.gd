@tool
extends "res://tests/support/viewport_suite.gd"
## The tools on branches, and on their hosts.

const Handles := preload("res://addons/splineworks/editor/viewport/handles.gd")

const LINE := [Vector3(-2, 0, 0), Vector3.ZERO, Vector3(3, 0, 0)]
const TIP := Vector3(0, 0, 2)

var host: PipeSpline


func _branch(positions := [TIP], others := []) -> PipeSpline:
	var source := Splines.with_children(PipeSpline.new(), LINE)
	source.get_child(1).add_child(Splines.with_children(PipeSpline.new(), positions), true)
	host = await open([source] + others)
	await select(host.get_child(1).get_child(0))
	return host.get_child(1).get_child(0)


func _handle(spline: Node3D, property: StringName) -> RefCounted:
	for handle in Handles.of(spline, plugin().tools.mode.selected):
		if handle.property == property:
			return handle
	return null


func _pull(spline: Node3D, property: StringName, amount: float) -> void:
	var handle := _handle(spline, property)
	var shift := pixel(handle.tip + handle.travel * amount) - pixel(handle.tip)
	await drag(handle.on_screen(camera), handle.on_screen(camera) + shift)


func _leg(branch: PipeSpline) -> Vector3:
	return branch.sample(0).origin.direction_to(branch._get_point_positions()[0])


func test_the_branch_button_adds_a_branch_and_draws_it() -> void:
	host = await open([Splines.with_children(PipeSpline.new(), LINE)])
	host.radius = 0.05
	host.kit = PipeKit.new()
	host.material = StandardMaterial3D.new()
	var point := host.get_child(1)
	await select(point)
	await one_step(push.bind(&"branch"))
	await undo()
	await push(&"branch")
	var branch: PipeSpline = point.get_child(0)
	check_eq([branch.radius, branch.kit, branch.material], [0.05, host.kit, host.material])
	check_eq([plugin().tools.spline, plugin().tools.mode_name], [branch, &"draw"])
	await push(&"right_angles")
	await click(Vector3(0, -1.5, 0))
	check_points(branch, [Vector3(0, -1.5, 0)])
	check(branch.get_warnings().is_empty() and host.get_warnings().is_empty())


func test_a_branch_starts_where_the_pipe_is_clicked() -> void:
	for source in both_ways(Splines.bare_pipe, LINE):
		host = await open([source])
		await push(&"branch")
		await one_step(click.bind(Vector3(1.5, 0, 0)))
		await select(host.get_child(2).get_child(0))
		await push(&"draw")
		await click(Vector3(1.5, 0, 2))
		check_points(host, [LINE[0], LINE[1], Vector3(1.5, 0, 0), LINE[2]])
		check_near(host.get_child(2).get_child(0).get_length(), 2, 0.01)


func test_a_branch_that_is_never_drawn_goes_again() -> void:
	host = await open([Splines.with_children(PipeSpline.new(), LINE)])
	await select(host.get_child(1))
	await push(&"branch")
	await key(KEY_ESCAPE)
	check_eq([host.get_child(1).get_child_count(), plugin().tools.spline], [0, host])


func test_the_first_click_replaces_a_created_branchs_stub() -> void:
	host = await open([Splines.with_children(PipeSpline.new(), LINE)])
	await select(host.get_child(1))
	await create("PipeSpline")
	await push(&"draw")
	await one_step(click.bind(TIP))
	check_points(host.get_child(1).get_child(0), [TIP])


func test_a_branch_leaves_square_to_a_bundle_or_a_cable() -> void:
	for settings in [{parallel_count = 2, parallel_angle = 0.6}, {sag = 0.1}]:
		host = await open([Splines.with_children(PipeSpline.new(), LINE)])
		for property in settings:
			host.set(property, settings[property])
		await select(host.get_child(1))
		await create("PipeSpline")
		var branch: PipeSpline = host.get_child(1).get_child(0)
		check_near(_leg(branch).x, 0, 0.001)
		check_near(_leg(branch).dot(branch.sample(0).origin), 0, 0.001, str(settings))


func test_drawing_leads_away_from_the_junction() -> void:
	var branch := await _branch([])
	await push(&"draw")
	await push(&"right_angles")
	await one_step(click.bind(TIP))
	await push(&"right_angles")
	await click(Vector3(2, 0, 2))
	await select(branch.get_child(0))
	await push(&"draw")
	await click(TIP)
	await click(Vector3(2, 0, 3))
	check_points(branch, [TIP, Vector3(2, 0, 2), Vector3(2, 0, 3)])


func test_a_pipe_that_ends_in_a_junction_grows_at_its_start() -> void:
	await _branch([TIP], [Splines.with_children(PipeSpline.new(), [Vector3(3, 0, 2)])])
	var pipe: PipeSpline = root.get_child(1)
	pipe.end_point = host.get_child(2)
	await select(pipe)
	await push(&"draw")
	await click(Vector3(2, 0, 2))
	await one_step(click.bind(Vector3(3, 0, 1)))
	check_points(pipe, [Vector3(2, 0, 2), Vector3(3, 0, 2), Vector3(3, 0, 1)])


func test_inserting_on_the_first_leg() -> void:
	var branch := await _branch()
	await push(&"insert")
	await one_step(click.bind(TIP / 2))
	check_points(branch, [TIP / 2, TIP])


func test_a_branch_cannot_be_closed_or_reversed_but_its_host_can() -> void:
	var branch := await _branch()
	var buttons: Dictionary = plugin().toolbar.buttons
	check(buttons.close.disabled and buttons.reverse.disabled)
	await select(host)
	host.start_piece = PipeSpline.END_WALL_PLATE
	await frames(2)
	check(not buttons.close.disabled and not buttons.reverse.disabled)
	await one_step(push.bind(&"reverse"))
	check_eq([host.start_piece, host.end_piece], [PipeSpline.END_OPEN, PipeSpline.END_WALL_PLATE])
	check_near(branch.get_length(), 2)


func test_a_click_selects_the_branch_and_not_its_host() -> void:
	# Far from the editor's own move and rotate handles, which would take the click.
	var branch := await _branch([Vector3(8, 0, 4)])
	await seconds(0.5)
	for before in [root, host, root, host]:
		await select(before)
		await click(Vector3(6, 0, 3))
		check_eq(EditorInterface.get_selection().get_selected_nodes(), [branch], before.name)


func test_a_branch_has_handles_from_its_first_leg_on() -> void:
	var branch := await _branch()
	check_near(_handle(branch, &"radius").root, TIP / 2)
	branch = await _branch([TIP, Vector3(2, 0, 2)])
	check_near(_handle(branch, &"corner_radius").root, TIP)
	await select(branch.get_child(0))
	await one_step(_pull.bind(branch, &"corner_radius", 0.4))
	check_near(branch.get_child(0).corner_radius, 0.7, 0.03)


func test_junctions_outlast_a_point_becoming_a_spline_point() -> void:
	var branch := await _branch([Vector3.UP], [Splines.with_children(PipeSpline.new(), [-TIP])])
	var pipe: PipeSpline = root.get_child(1)
	var plain := host.get_child(1)
	host.get_child(2).position = Vector3(0, 0, 3)
	pipe.end_point = plain
	await select(plain)
	check_eq(_handle(host, &"corner_radius"), null)
	await one_step(push.bind(&"sharp"))
	check(pipe.end_point is SplinePoint and pipe.end_point == branch.get_parent())
	check_near(pipe.get_length(), 2.0)
	check_near(branch.get_length(), 1.0)
	await undo()
	check_eq(pipe.end_point, plain)


func test_deleting_a_point_frees_the_pipes_that_end_there() -> void:
	await _branch([TIP], [Splines.with_children(PipeSpline.new(), [-TIP * 2, -TIP])])
	root.get_child(1).end_point = host.get_child(1)
	await select(host)
	await push(&"delete")
	await one_step(click.bind(Vector3.ZERO))
	check_eq(root.get_child(1).end_point, null)


func test_handles_on_bundles_and_cables() -> void:
	host = await open([Splines.with_children(PipeSpline.new(), Splines.ELBOW)])
	host.parallel_count = 2
	await frames(2)
	check_near(absf(_handle(host, &"radius").root.z), host.parallel_spacing / 2)
	check_near(_handle(host, &"radius").outward, Vector3.UP)
	var bend: Vector3 = _handle(host, &"corner_radius").tip
	check(Array(host._get_centre_lines()).any(func(at): return at.distance_to(bend) < 0.001))
	await one_step(_pull.bind(host, &"corner_radius", 0.4))
	check_near(host.corner_radius, 0.7, 0.03)
	host.parallel_count = 1
	host.sag = 0.2
	await frames(2)
	check_eq(_handle(host, &"corner_radius"), null)
	check_near(_handle(host, &"radius").root, Vector3(1, -0.4, 0), 0.02)
	await one_step(_pull.bind(host, &"radius", 0.2))
	await push(&"insert")
	await one_step(click.bind(Vector3(2, -0.4, 1)))
	check_near(host.get_child(2).position, Vector3(2, -0.4, 1), 0.03)
