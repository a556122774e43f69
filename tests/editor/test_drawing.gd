@tool
extends "res://tests/support/viewport_suite.gd"
## The toolbar and its modes.

const A := Vector3.ZERO
const B := Vector3(2, 0, 0)
const C := Vector3(2, 0, 2)


func _pipe(others := []) -> PipeSpline:
	return await open([Splines.with_children(PipeSpline.new(), [A, B, C])] + others)


func test_the_toolbar_follows_the_selection() -> void:
	var pipe := await _pipe([Splines.road([A, B])])
	var toolbar: Control = plugin().toolbar
	check(toolbar.visible and toolbar.buttons.right_angles.visible)
	await select(root)
	check(not toolbar.visible)
	await select(pipe.get_child(1))
	check(toolbar.visible)
	await select(root.get_child(1))
	check(toolbar.visible and not toolbar.buttons.right_angles.visible)


func test_clicks_add_points_at_either_end() -> void:
	var pipe := await _pipe()
	await push(&"draw")
	await one_step(click.bind(Vector3(4, 0, 2)))
	await click(A)
	await one_step(click.bind(Vector3(-1, 0, 1)))
	check_points(pipe, [Vector3(-1, 0, 1), A, B, C, Vector3(4, 0, 2)])
	check_mesh(pipe.mesh)


func test_an_empty_spline_is_drawn_in_its_own_space() -> void:
	var pipe: PipeSpline = await open([PipeSpline.new()])
	pipe.position = Vector3(1, 1, 0)
	await push(&"draw")
	await click(Vector3(0, 1, 0))
	await click(Vector3(3, 1, 0))
	check_points(pipe, [Vector3(-1, 0, 0), Vector3(2, 0, 0)])


func test_escape_and_right_click_end_drawing() -> void:
	await _pipe()
	await push(&"draw")
	await key(KEY_ESCAPE)
	check_eq(plugin().tools.mode_name, &"select")
	await push(&"draw")
	mouse(pixel(A), MOUSE_BUTTON_RIGHT, true)
	mouse(pixel(A), MOUSE_BUTTON_RIGHT, false)
	check_eq(plugin().tools.mode_name, &"select")


func test_a_pipe_stands_off_colliders_meshes_and_csg() -> void:
	var mesh := Splines.instance_of(BoxMesh.new(), Transform3D(Basis.IDENTITY, Vector3(-2, 0, 0)))
	var unseen := Splines.instance_of(BoxMesh.new(), mesh.transform.translated(Vector3.UP * 0.3))
	unseen.visible = false
	var csg := CSGBox3D.new()
	csg.position = Vector3(0, 1, -3)
	var pipe := await _pipe([Splines.block(Vector3.ONE, Vector3(4, 0, 0)), mesh, unseen, csg])
	await physics_frames(3)
	await push(&"draw")
	for position in [Vector3(4, 0.5, 0), Vector3(0, 1, -2.5), Vector3(-2, 0.5, 0)]:
		await click(position)
	check_points(pipe, [A, B, C, Vector3(4, 0.66, 0), Vector3(0, 1, -2.34), Vector3(-2, 0.66, 0)])


func test_no_flange_sinks_into_a_wall_or_the_floor_beside_it() -> void:
	for count in [1, 3]:
		var wall := Splines.block(Vector3(12, 6, 1), Vector3(0, 3, -1.5))
		var ground := Splines.block(Vector3(12, 1, 12), Vector3(0, -0.5, 0))
		var pipe: PipeSpline = await open([PipeSpline.new(), wall, ground])
		pipe.parallel_count = count
		await physics_frames(3)
		await push(&"draw")
		await click(Vector3(-1, 0.03, -1))
		await click(Vector3(3, 0.03, -1))
		check_near(pipe.mesh.get_aabb().position.z, -1, 0.002)
		check_near(pipe.mesh.get_aabb().position.y, 0, 0.002)


func test_a_spline_is_not_drawn_on_itself() -> void:
	var pipe := await _pipe()
	pipe.radius = 0.9
	pipe.collision_enabled = true
	await seconds(0.5)
	await push(&"draw")
	await click(Vector3(0.8, 0, -0.8))
	check_points(pipe, [A, B, C, Vector3(0.8, 0, -0.8)])


func test_snapping_and_right_angles() -> void:
	var pipe := await _pipe()
	await push(&"draw")
	await click(Vector3(3.8, 0, 2.3), true)
	await push(&"right_angles")
	await click(Vector3(4.1, 2.1, 2), true)
	await click(Vector3(4.1, 2, -0.9), true)
	check_points(pipe, [A, B, C, Vector3(4, 0, 2), Vector3(4, 2, 2), Vector3(4, 2, -1)])


func test_clicking_the_path_inserts() -> void:
	var pipe := await _pipe()
	await push(&"insert")
	await one_step(click.bind(Vector3(2, 0, 1)))
	await one_step(push.bind(&"close"))
	await click(Vector3(1, 0, 1))
	await push(&"draw")
	await click(Vector3(1, 0, 0))
	check_points(pipe, [A, Vector3(1, 0, 0), B, Vector3(2, 0, 1), C, Vector3(1, 0, 1)])


func test_deleting_keeps_the_users_nodes_for_undo() -> void:
	var pipe := await _pipe()
	var lamp := OmniLight3D.new()
	pipe.get_child(1).add_child(lamp, true)
	lamp.owner = root
	await select(pipe.get_child(1))
	await push(&"delete")
	await one_step(click.bind(B))
	check_points(pipe, [A, C])
	check_eq(plugin().tools.mode_name, &"delete")


func test_arrays_stay_in_step() -> void:
	var road: MeshSpline = await open([Splines.road([A, B, B * 2])])
	road.width = 1
	road.point_widths = [-1, 2, 3]
	road.point_banks = [0, 0.5, 0.25]
	road.point_colors = [Color.BLACK, Color.RED, Color.BLUE]
	road.point_handles_out = [Vector3.ZERO, B * 0.3, Vector3.ZERO]
	await frames()
	await push(&"insert")
	await one_step(click.bind(B / 2))
	check_near(road.point_widths[1], 1.5, 0.01)
	check_near(road.point_colors[1].r, 0.5, 0.01)
	await push(&"delete")
	await one_step(click.bind(B / 2))
	await one_step(push.bind(&"reverse"))
	check_eq(road.points, [B * 2, B, A])
	check_eq(road.point_widths, [3.0, 2.0, -1.0])
	check_eq(road.point_banks, [-0.25, -0.5, 0.0])
	check_eq(road.point_colors, [Color.BLUE, Color.RED, Color.BLACK])
	check_eq([road.point_handles_in[1], road.point_handles_out[1]], [B * 0.3, Vector3.ZERO])
	await push(&"select")
	await one_step(drag.bind(pixel(B), pixel(C)))
	check_points(road, [B * 2, C, A])
	await one_step(key.bind(KEY_DELETE))
	check_eq(road.point_widths, [3.0, -1.0])
	check_eq(road.get_child_count(), 0)


func test_a_gap_stays_where_it_is() -> void:
	var arrayed := Splines.road([A, B, B * 2, B * 3])
	arrayed.point_hidden_layers = [0, 0, 1]
	var parent := Splines.with_children(Splines.road([]), arrayed.points, SplinePoint)
	parent.get_child(2).hidden_layers = 1
	for source: MeshSpline in [arrayed, parent]:
		var road: MeshSpline = await open([source])
		var box := road.mesh.get_aabb()
		for step in [[&"insert", B * 2.5], [&"delete", B]]:
			await push(step[0])
			await one_step(click.bind(step[1]))
		await one_step(push.bind(&"reverse"))
		check_eq(road._get_point_positions().size(), 4)
		check_near(road.mesh.get_aabb().position, box.position, 0.01)
		check_near(road.mesh.get_aabb().end, box.end, 0.01)


func test_reversing_keeps_the_shape() -> void:
	var source := Splines.with_children(Splines.road([]), [A, B * 5, C * 9], SplinePoint)
	source.get_child(1).bank = 0.3
	source.start_direction = Vector3(1, 0, -1)
	source.add_child(OmniLight3D.new(), true)
	var road: MeshSpline = await open([source])
	var length := road.get_length()
	var edges := range(10).map(func(step): return road.sample_across(length * step / 9, 1))
	await one_step(push.bind(&"reverse"))
	for step in 10:
		check_near(road.sample_across(length * (9 - step) / 9, 0), edges[step], 0.01)


func test_a_source_path_says_why_it_cannot_be_edited() -> void:
	var path := Path3D.new()
	path.name = "Route"
	var pipe := await _pipe([path])
	pipe.source_path = root.get_child(1)
	await select(pipe)
	check(plugin().toolbar.buttons.draw.disabled)
	check("Route" in plugin().toolbar.buttons.draw.tooltip_text)


func test_a_created_spline_has_a_shape_in_one_step() -> void:
	await open([])
	await one_step(create.bind("PipeSpline"))
	check_mesh(root.get_child(0).mesh)
	await select(root)
	await one_step(create.bind("MeshSpline"))
	var road: MeshSpline = root.get_child(1)
	check(road.get_triangle_count() > 0)
	var preset := load("res://addons/splineworks/presets/styles/road.tres")
	check(road.style != preset and road.style.layers[0] != preset.layers[0])


func test_loaded_and_scripted_splines_stay_empty() -> void:
	var loaded: PipeSpline = await open([PipeSpline.new()])
	var added := MeshSpline.new()
	root.add_child(added)
	added.owner = root
	await frames(3)
	check_eq([loaded.get_child_count(), added.get_child_count(), added.style], [0, 0, null])


func test_duplicated_and_pasted_splines_get_no_starter_shape() -> void:
	var pipe := await _pipe([PipeSpline.new(), MeshSpline.new()])
	for source in root.get_children():
		await select(source)
		await one_step(command.bind(KEY_D))
		await select(source)
		await command(KEY_C)
		await select(root)
		await one_step(command.bind(KEY_V))
	var counts := root.get_children().map(func(spline): return spline.get_child_count())
	counts.sort()
	check_eq(counts, [0, 0, 0, 0, 0, 0, 3, 3, 3])
	check_points(pipe, [A, B, C])
	for road in root.find_children("*", "MeshSpline"):
		check_eq(road.style, null)


func test_a_pipe_created_under_a_point_leaves_square_to_its_host() -> void:
	var host := await _pipe()
	host.get_child(1).rotation = Vector3(0.4, 1, 0)
	await select(host.get_child(1))
	await one_step(create.bind("PipeSpline"))
	var branch: PipeSpline = host.get_child(1).get_child(0)
	var leg := branch.sample(branch.get_length()).origin - branch.sample(0).origin
	check_near(branch.global_basis * leg.normalized(), Vector3.UP, 0.001)
	check_eq(
		[branch.get_warnings(), host.get_warnings()], [PackedStringArray(), PackedStringArray()]
	)
