@tool
extends "res://tests/support/viewport_suite.gd"
## Selecting, moving and shaping points, in arrays and as children.

const Handles := preload("res://addons/splineworks/editor/viewport/handles.gd")

const ROW := [Vector3(-2, 0, 0), Vector3(0, 0, -1), Vector3(2, 0, -1), Vector3(4, 0, 0)]


func _tangent(spline: Node3D, property: StringName) -> RefCounted:
	for handle in Handles.of(spline, plugin().tools.mode.selected, plugin().tools.options.tangents):
		if handle.property == property:
			return handle
	return null


## How far the path turns within 2 cm of a point.
func _kink(spline: Node3D, index: int) -> float:
	var at: float = spline.get_point_distance(index)
	return spline.sample(at - 0.01).basis.z.angle_to(spline.sample(at + 0.01).basis.z)


func test_the_layout_stays_still_whatever_is_selected() -> void:
	var pipe: PipeSpline = await open([Splines.with_children(PipeSpline.new(), ROW)])
	var window := get_tree().root
	var size := window.size
	for width in range(1100, 1940, 40):
		window.size = Vector2i(width, 900)
		var layouts := []
		for node in [root, pipe.get_child(1), pipe, pipe.get_child(1)]:
			await select(node)
			layouts.append([plugin().toolbar.get_global_rect(), camera.get_viewport().size])
		check_eq(layouts.slice(2), [layouts[1], layouts[1]], "at a width of %d" % width)
	window.size = size


func test_a_dot_held_off_its_middle_does_not_jump() -> void:
	var pipe: PipeSpline = await open([Splines.with_children(PipeSpline.new(), ROW)])
	var off := Vector2(6, 3)
	await drag(pixel(ROW[1]) + off, pixel(Vector3.ZERO) + off, false)
	check_eq(EditorInterface.get_selection().get_selected_nodes(), [pipe], "until it is let go")
	mouse(pixel(Vector3.ZERO) + off, MOUSE_BUTTON_LEFT, false)
	check_points(pipe, [ROW[0], Vector3.ZERO, ROW[2], ROW[3]])
	check_eq(EditorInterface.get_selection().get_selected_nodes(), [pipe.get_child(1)])


func test_several_points_move_together() -> void:
	for source in both_ways(Splines.bare_pipe, ROW):
		var pipe: PipeSpline = await open([source])
		await click_points([ROW[0], ROW[3], ROW[1], ROW[2], ROW[3]])
		check_eq(plugin().tools.selection.indices, [0, 1, 2])
		await one_step(drag.bind(pixel(ROW[1]), pixel(ROW[1] + Vector3.BACK)))
		check_points(pipe, ROW.slice(0, 3).map(func(at): return at + Vector3.BACK) + [ROW[3]])
		check_eq(plugin().tools.selection.indices, [0, 1, 2])


func test_a_box_selects_only_points() -> void:
	for source in both_ways(Splines.bare_pipe, ROW):
		var ground := Splines.instance_of(Splines.box(Vector3(1, 0.1, 1)))
		ground.position = Vector3(1, -0.2, -1)
		var pipe: PipeSpline = await open([source, ground])
		# Away from the editor's own handles, which would take the drag.
		pipe.position.z = 20
		for index in ROW.size():
			pipe.set_point_position(index, pipe.to_local(ROW[index]))
		var box := Rect2(pixel(ROW[1]), Vector2.ZERO).expand(pixel(ROW[2])).grow(16)
		await drag(box.end, box.position)
		await frames(2)
		check_eq(
			[plugin().tools.spline, plugin().tools.selection.indices],
			[pipe, [1, 2] as PackedInt32Array]
		)


func test_delete_takes_the_selected_elements_of_an_array() -> void:
	var pipe: PipeSpline = await open([Splines.bare_pipe(ROW)])
	await click_points([ROW[0], ROW[2]])
	await one_step(key.bind(KEY_DELETE))
	check_points(pipe, [ROW[1], ROW[3]])


func test_points_slide_along_a_wall_and_the_ground() -> void:
	for source in both_ways(Splines.bare_pipe, ROW):
		var wall := Splines.block(Vector3(12, 6, 1), Vector3(0, 3, -2.5))
		var stair := Splines.block(Vector3(12, 1, 1), Vector3(0, -0.1, 1.5))
		var ground := Splines.block(Vector3(20, 1, 20), Vector3(0, -0.6, 0))
		var pipe: PipeSpline = await open([source, wall, stair, ground])
		await physics_frames(3)
		await push(&"slide")
		await one_step(drag.bind(pixel(ROW[1]), pixel(Vector3(0, 1, -2))))
		await click_points([ROW[0], ROW[3]])
		await drag(pixel(ROW[0]), pixel(Vector3(-2, 0.4, 1.5)))
		check_points(
			pipe, [Vector3(-2, 0.5, 1.5), Vector3(0, 1, -1.9), ROW[2], Vector3(4, 0.5, 1.5)]
		)


func test_points_drop_to_the_ground_or_rise_out_of_it() -> void:
	var hill := [ROW[0] + Vector3.UP, ROW[1], ROW[2] + Vector3.UP * 2, Vector3(40, 1, 0)]
	for source in both_ways(Splines.road, hill):
		var ground := Splines.instance_of(Splines.box(Vector3(12, 2, 12)))
		ground.position.y = -0.5
		var road: MeshSpline = await open([source, ground])
		await click(hill[0])
		await one_step(push.bind(&"drop"))
		check_points(road, [ROW[0] + Vector3.UP / 2] + hill.slice(1))
		plugin().tools.selection.choose([])
		await push(&"drop")
		check_points(road, ROW.slice(0, 3).map(func(at): return at + Vector3.UP / 2) + [hill[3]])


func test_a_tangent_steers_the_curve_and_keeps_it_smooth() -> void:
	for source in both_ways(Splines.road, ROW):
		var road: MeshSpline = await open([source])
		road.width = 0.5
		await click(ROW[1])
		var tip: Vector3 = _tangent(road, &"handle_out").tip
		check_near(ROW[1].direction_to(tip), -road.sample(road.get_point_distance(1)).basis.z, 0.01)
		var length := road.get_length()
		var goal: Vector3 = ROW[1] + Vector3(1, 0, -1)
		var knob: Vector2 = _tangent(road, &"handle_out").on_screen(camera)
		await one_step(drag.bind(knob, knob + pixel(goal) - pixel(tip)))
		check_near(
			-road.sample(road.get_point_distance(1)).basis.z, ROW[1].direction_to(goal), 0.01
		)
		check(_kink(road, 1) < 0.1)
		await one_step(push.bind(&"automatic"))
		check_near(road.get_length(), length)


func test_a_pipe_shows_tangents_when_asked() -> void:
	for source in both_ways(Splines.bare_pipe, ROW):
		var pipe: PipeSpline = await open([source])
		await click(ROW[1])
		check_eq(_tangent(pipe, &"handle_in"), null)
		await push(&"tangents")
		var knob: Vector2 = _tangent(pipe, &"handle_out").on_screen(camera)
		await one_step(drag.bind(knob, knob + Vector2(0, -20)))
		check(_kink(pipe, 1) < 0.1)
		check_mesh(pipe.mesh)


func test_points_turn_sharp_and_smooth_again() -> void:
	for source in both_ways(Splines.road, ROW):
		var road: MeshSpline = await open([source])
		road.width = 0.5
		await click_points([ROW[1], ROW[2]])
		await one_step(push.bind(&"sharp"))
		check_near(_kink(road, 2), atan(0.5), 0.02)
		check(plugin().toolbar.buttons.sharp.button_pressed)
		await one_step(push.bind(&"sharp"))
		check(_kink(road, 2) < 0.05)


func test_many_plain_points_turn_sharp_and_keep_their_order_names_and_selection() -> void:
	var positions := range(60).map(func(index): return Vector3(4 * index, 0, index % 2))
	var road: MeshSpline = await open([Splines.with_children(Splines.road([]), positions)])
	var names := road.get_children().map(func(point): return point.name)
	var chosen := range(60).filter(func(index): return index % 3 != 0)
	plugin().tools.selection.choose(chosen)
	await frames(3)
	await one_step(push.bind(&"sharp"))
	check_points(road, positions)
	check_eq(road.get_children().map(func(point): return point.name), names)
	check_eq(road._get_point_values(&"sharp"), range(60).map(chosen.has))
	check_eq(
		road.get_children().map(func(point): return point is SplinePoint), range(60).map(chosen.has)
	)
	check_eq(plugin().tools.selection.indices, PackedInt32Array(chosen))


func test_a_point_that_is_more_than_a_point_is_left_alone() -> void:
	var road: MeshSpline = await open([Splines.with_children(Splines.road([]), ROW)])
	road.get_child(2).set_script(GDScript.new())
	await click_points([ROW[1], ROW[2]])
	await push(&"sharp")
	check(was_toasted("Make it a SplinePoint") and not history.has_undo())
	check(road.get_children().all(func(point): return point.get_class() == "Node3D"))


func test_a_point_that_is_replaced_keeps_its_connections_through_undo() -> void:
	var road: MeshSpline = await open([Splines.with_children(Splines.road([]), ROW, Marker3D)])
	var old := road.get_child(1)
	old.ready.connect(road.hide, CONNECT_PERSIST)
	root.ready.connect(old.hide, CONNECT_PERSIST)
	await click(ROW[1])
	await push(&"sharp")
	var point := road.get_child(1)
	for is_undone in [false, true, false]:
		var shown := old if is_undone else point
		check(road.get_child(1) == shown and shown.ready.is_connected(road.hide))
		var listeners := [old, point].filter(func(each): return root.ready.is_connected(each.hide))
		check_eq(listeners, [shown])
		await undo(is_undone)


func test_every_button_has_a_shortcut_that_can_be_changed() -> void:
	await open([Splines.bare_pipe(ROW)])
	var texts := {}
	for name in plugin().toolbar.buttons:
		texts[EditorInterface.get_editor_settings().get_shortcut("splineworks/" + name).get_as_text()] = 1
	check_eq(texts.size(), plugin().toolbar.buttons.size())
	shift_held = true
	await one_step(key.bind(KEY_Z))
	var shortcut := EditorInterface.get_editor_settings().get_shortcut("splineworks/draw")
	var events := shortcut.events.duplicate()
	shortcut.events = [events[0].duplicate()]
	shortcut.events[0].keycode = KEY_F9
	await key(KEY_D)
	check_eq(plugin().tools.mode_name, &"select")
	await key(KEY_F9)
	check_eq(plugin().tools.mode_name, &"draw")
	check("F9" in plugin().toolbar.buttons.draw.tooltip_text)
	shortcut.events = events


func test_a_cable_settles_over_the_scene_in_one_step() -> void:
	for source in both_ways(Splines.bare_pipe, [Vector3(-3, 1, 0), Vector3(3, 1, 0)]):
		var ground := Splines.instance_of(Splines.box(Vector3(12, 2, 12)))
		ground.position.y = -1
		source.radius = 0.04
		source.rest_length = 8
		var crate := Splines.block(Vector3(1, 0.8, 4), Vector3(0, 0.4, 0))
		var hose: PipeSpline = await open([source, ground, crate])
		await one_step(push.bind(&"settle"))
		var places := hose.sample_positions(range(80).map(func(step): return step * 0.1))
		check_near(Array(places).map(func(place): return place.y).min(), 0.04, 0.013)
		check_near([places[40].y, hose.get_length()], [0.84, 8.0], 0.1)
		check_eq([hose.rest_length, hose.get_warnings().size()], [0.0, 0], str(hose.get_warnings()))
		check(hose.get_point_count() < 30, str(hose.get_point_count()))
