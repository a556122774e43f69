@tool
extends "res://tests/support/viewport_suite.gd"
## Splitting and joining, and ending one spline on another.

const BEND := [Vector3(-3, 0, 1), Vector3(-1, 0, -1), Vector3(2, 0, -1), Vector3(4, 0, 1)]
const MAIN := [Vector3(-2, 0, -2), Vector3(4, 0, -2)]
const FEED := [Vector3(-1, 0, 2), Vector3(1, 0, 2)]


func _path(positions: Array) -> MeshSpline:
	var road := Splines.road(positions)
	road.width = 0.5
	return road


func _check_on(whole: Node3D, places: Array) -> void:
	for place: Vector3 in places:
		var local := whole.to_local(place)
		check_near(whole.sample(whole.get_closest_distance(local)).origin, local, 0.01)


func test_one_click_splits_and_one_joins() -> void:
	for source in both_ways(_path, BEND) + both_ways(Splines.bare_pipe, BEND):
		var spline: Node3D = await open([source])
		var length: float = spline.get_length()
		var places := range(9).map(func(step): return spline.sample(length * step / 8).origin)
		await push(&"split")
		await one_step(click.bind(places[4]))
		check_near(spline.get_length(), length / 2, 0.02)
		check_near(root.get_child(1).get_length(), length / 2, 0.02)
		await push(&"join")
		await one_step(click.bind(places[7]))
		check_eq([root.get_child_count(), plugin().tools.mode_name], [1, &"select"])
		_check_on(spline, places)


func test_a_split_at_the_selected_point_keeps_what_hangs_on_the_rest() -> void:
	var source := Splines.with_children(PipeSpline.new(), BEND)
	source.get_child(3).add_child(OmniLight3D.new(), true)
	source.add_child(SplineFollower.new(), true)
	var pipe: PipeSpline = await open([source])
	var lamp := pipe.get_child(3).get_child(0)
	var follower: SplineFollower = pipe.get_child(4)
	follower.distance = 7
	var place := follower.global_position
	await select(pipe.get_child(2))
	await one_step(push.bind(&"split"))
	check_eq(EditorInterface.get_selection().get_selected_nodes(), [pipe])
	check_eq(EditorInterface.get_inspector().get_edited_object(), pipe)
	check(root.get_child(1).is_ancestor_of(lamp) and lamp.owner == root)
	check_eq(follower.get_parent(), root.get_child(1))
	check_near(follower.global_position, place, 0.01)


func test_splitting_a_branch_is_undone_whole() -> void:
	var source := Splines.with_children(PipeSpline.new(), MAIN)
	source.get_child(1).add_child(Splines.with_children(PipeSpline.new(), [Vector3(0, 0, 3)]), true)
	var host: PipeSpline = await open([source])
	await select(host.get_child(1).get_child(0))
	await push(&"split")
	await one_step(click.bind(Vector3(4, 0, -0.5)))
	check_eq(root.find_children("*", "PipeSpline").size(), 3)


func test_two_selected_splines_join_by_their_nearest_ends() -> void:
	for flips in [[false, false], [true, false], [false, true], [true, true]]:
		var halves := [BEND.slice(0, 2), BEND.slice(2)]
		for half in 2:
			if flips[half]:
				halves[half].reverse()
		var pipe: PipeSpline = await open(
			[Splines.with_children(PipeSpline.new(), halves[0]), Splines.bare_pipe(halves[1])]
		)
		EditorInterface.get_selection().add_node(root.get_child(1))
		await frames(2)
		await one_step(push.bind(&"join"))
		var expected := BEND.duplicate()
		if flips[0]:
			expected.reverse()
		check_points(pipe, expected)
		var drawn: PipeSpline = own(Splines.bare_pipe(expected))
		check_near(pipe.get_length(), drawn.get_length(), 0.001, "with the usual corners")


func test_what_cannot_be_split_or_joined_says_why() -> void:
	var ring := Splines.bare_pipe(BEND)
	ring.closed = true
	var pipe: PipeSpline = await open([Splines.bare_pipe(MAIN), ring])
	await push(&"join")
	await click(Vector3(0, 0, 1))
	await push(&"split")
	await click(MAIN[0])
	check(was_toasted("free end") and was_toasted("not on the path") and not history.has_undo())
	check_points(pipe, MAIN)


func test_a_drawn_pipe_tees_squarely_into_another() -> void:
	for way in 2:
		var pipe: PipeSpline = await open(
			[both_ways(Splines.bare_pipe, FEED), both_ways(Splines.bare_pipe, MAIN)].map(
				_keep.bind(way)
			)
		)
		var main: PipeSpline = root.get_child(1)
		await push(&"draw")
		await one_step(click.bind(Vector3(1.1, 0.08, -2)))
		check_points(main, [MAIN[0], Vector3(1, 0, -2), MAIN[1]])
		check_points(pipe, FEED)
		check_eq([pipe.end_point, plugin().tools.mode_name], [main.get_child(1), &"select"])
		check(main.get_placements().any(func(fitting): return fitting.kind == "junction"))


func test_right_angles_are_kept_on_the_way_to_a_tee() -> void:
	var pipe: PipeSpline = await open([Splines.bare_pipe(FEED), Splines.bare_pipe(MAIN)])
	await push(&"right_angles")
	await push(&"draw")
	await click(Vector3(3, 0, -2))
	check_near(pipe.points[-1], Vector3(3, 0, 2), 0.01)
	check(pipe.end_point != null)


func test_pipes_that_are_alike_become_one_at_an_end() -> void:
	for radius in [0.1, 0.05]:
		var pipe: PipeSpline = await open([Splines.bare_pipe(FEED), Splines.bare_pipe(MAIN)])
		root.get_child(1).radius = radius
		await push(&"draw")
		await one_step(click.bind(MAIN[1]))
		if radius == pipe.radius:
			check_points(pipe, FEED + [MAIN[1], MAIN[0]])
			check_near(pipe.get_length(), own(Splines.bare_pipe(pipe.points)).get_length(), 0.001)
		else:
			check_eq(pipe.end_point, root.get_child(1).get_child(1))


func test_a_dragged_start_makes_a_branch() -> void:
	var pipe: PipeSpline = await open(
		[
			Splines.with_children(PipeSpline.new(), FEED),
			Splines.with_children(PipeSpline.new(), MAIN)
		]
	)
	var main := root.get_child(1)
	await one_step(drag.bind(pixel(FEED[0]), pixel(Vector3(1, 0, -2))))
	check_eq(pipe.get_parent(), main.get_child(1))
	check_near(pipe.get_length(), 4, 0.02)


func test_a_road_snaps_unless_shift_is_held_or_a_wall_hides_the_other() -> void:
	var wall := Splines.block(Vector3(1, 1, 0.2), Vector3(3.6, 3, 2))
	var road: MeshSpline = await open([_path(FEED), _path(MAIN), wall])
	await physics_frames(3)
	await push(&"draw")
	var near := Vector3(-1.95, 0, -1.95)
	await click(near)
	check_near(road.points[-1], MAIN[0])
	await undo()
	shift_held = true
	await click(near)
	check_near(road.points[-1], near, 0.01)
	shift_held = false
	await click(MAIN[1])
	check_near(road.points[-1].z, 2.1, 0.01)


func _keep(splines: Array, way: int) -> Node3D:
	splines[1 - way].free()
	return splines[way]
