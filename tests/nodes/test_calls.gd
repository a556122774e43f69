@tool
extends "res://tests/support/suite.gd"
## Calls from handlers and threads, and with untyped values.

const Splines := preload("res://tests/support/splines.gd")


func test_typed_array_properties_take_untyped_arrays() -> void:
	var untyped: Array = [SplineStyle.new(), SplineTiles.new(), SplineProfile.new()]
	untyped[0].layers = [SplineRoad.new()]
	untyped[1].templates = [BoxMesh.new(), null]
	untyped[2].holes = [Splines.square(1), [Vector2.ZERO]]
	check_eq([untyped[0].layers.size(), untyped[1].templates.size()], [1, 2])
	check_eq(untyped[2].holes[1], PackedVector2Array([Vector2.ZERO]))
	check(untyped[0].layers.is_typed())


func test_the_mesher_builds_on_many_threads_beside_a_spline() -> void:
	# Kept until the end, since the headless renderer cannot free a mesh while a thread makes one.
	var meshes := []
	meshes.resize(600)
	var build := func(index: int):
		var style := SplineStyle.new()
		style.layers = [SplineRoad.new()]
		meshes[index] = SplineMesher.build(style, Splines.ELBOW)
	var task := WorkerThreadPool.add_group_task(build, meshes.size(), 2, true)
	var road: MeshSpline = add(Splines.road(Splines.ELBOW))
	while not WorkerThreadPool.is_group_task_completed(task):
		road.rebuild()
		check(road.get_triangle_count() > 0)
	WorkerThreadPool.wait_for_group_task_completion(task)
	check(meshes.all(func(mesh): return mesh and mesh.get_surface_count() == 1))


func test_a_handler_may_free_the_splines_parent() -> void:
	expect_error("freed or unreferenced while a signal is being emitted")
	for is_called in [true, false]:
		var parent: Node3D = add(Node3D.new())
		var host := Splines.with_children(PipeSpline.new(), Splines.ELBOW)
		host.get_child(1).add_child(Splines.bare_pipe([Vector3(0, 2, 0)]))
		host.chunk_length = 1
		host.collision_enabled = true
		parent.add_child(host)
		host.rebuilt.connect(func(): parent.free())
		host.radius = 0.15
		if is_called:
			host.rebuild()
		await frames(2)
		check(not is_instance_valid(host))


func test_any_call_works_from_any_signal() -> void:
	var lamps := Splines.tiles([Splines.packed(OmniLight3D.new())], SplineTiles.MODE_SCENES)
	lamps.tile_length = 1
	for spline in [PipeSpline.new(), Splines.styled([SplineRoad.new(), lamps])]:
		add(Splines.with_children(spline, Splines.ELBOW))
		var lengths := []
		var is_inside := [false]
		var call_all := func(_node = null):
			if not is_inside[0]:
				is_inside[0] = true
				lengths.append(spline.get_length())
				spline.get_closest_distance(spline.get_point_position(0))
				spline.set_point_position(0, spline.get_point_position(0))
				[spline.get_warnings(), spline.get_placements(), spline.get_chunk_meshes()].clear()
				spline.bake().free()
				is_inside[0] = false
		var tree := get_tree()
		var signals := [tree.node_added, tree.node_removed, tree.node_renamed, spline.mesh.changed]
		signals += [spline.child_order_changed, spline.property_list_changed, spline.rebuilt]
		for each: Signal in signals:
			each.connect(call_all)
		spline.chunk_length = 1
		spline.collision_enabled = true
		Splines.with_children(spline, [Vector3(2, 0, 6)])
		await frames(2)
		spline.add_point(Vector3(2, 0, 9))
		spline.remove_point(3)
		spline.chunk_length = 3
		await edits_pause()
		for each: Signal in signals:
			each.disconnect(call_all)
		check_eq([spline.get_point_count(), lengths[-1]], [4, spline.get_length()])
		var fresh: Node = own(spline.duplicate())
		fresh.rebuild()
		check_eq(mesh_bytes(spline.get_chunk_meshes()), mesh_bytes(fresh.get_chunk_meshes()))


func test_handlers_that_edit_each_others_splines_let_the_frame_end() -> void:
	var pipes := [add(Splines.bare_pipe(Splines.ELBOW)), add(Splines.bare_pipe(Splines.ELBOW))]
	var builds := Splines.builds_of(pipes[0])
	for index in 2:
		pipes[index].rebuilt.connect(func(): pipes[1 - index].radius += 0.001)
	pipes[0].sides = 5
	await frames(5)
	check(builds.size() in range(4, 8), str(builds))


func test_a_chain_of_hundreds_of_branches_is_joined_all_along() -> void:
	var pipes := range(300).map(
		func(_index): return Splines.with_children(Splines.bare_pipe(), Splines.ELBOW.slice(1))
	)
	for index in range(1, pipes.size()):
		pipes[index].rotation.z = PI / 2
		pipes[index].sides = 3
		pipes[index - 1].get_child(1).add_child(pipes[index])
	add(pipes[0])
	check_eq(pipes[-2].get_placements().size(), 1)
	check_eq(pipes[-1].get_warnings(), [])
