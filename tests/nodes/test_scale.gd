@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const Workloads := preload("res://tests/bench/workloads.gd")


func test_a_threaded_update_keeps_the_old_mesh_until_the_newest_is_ready() -> void:
	var pipe: PipeSpline = add(Splines.with_children(Splines.bare_pipe(), Splines.ELBOW))
	pipe.threaded = true
	var shown := []
	pipe.rebuilt.connect(func(): shown.append(pipe.mesh.get_aabb().end.z))
	for step in 30:
		pipe.get_child(2).position.z = 3 + step
		check_near(pipe.mesh.get_aabb().end.z, 2.0 if shown.is_empty() else shown[-1])
		await frames()
		OS.delay_msec(2)
	check(not shown.is_empty(), "a continuous drag updates")
	await _until(func(): return is_equal_approx(shown[-1], 32))
	check(range(1, shown.size()).all(func(index): return shown[index] > shown[index - 1]))
	_check_equals_a_rebuild(pipe)


func test_a_rebuild_overtakes_a_threaded_update() -> void:
	var pipe: PipeSpline = add(Splines.bare_pipe(Splines.ELBOW))
	pipe.threaded = true
	pipe.points = Workloads.stairs(2000)
	await frames()
	pipe.points = [Vector3.ZERO, Vector3.RIGHT]
	pipe.rebuild()
	var builds := Splines.builds_of(pipe)
	OS.delay_msec(200)
	await frames(3)
	check_eq(builds, [])
	check_near(pipe.mesh.get_aabb().end.x, 1)


func test_a_spline_can_leave_or_be_freed_during_a_threaded_build() -> void:
	var pipes := range(3).map(func(_index): return add(Splines.bare_pipe(Splines.ELBOW)))
	for pipe in pipes:
		pipe.threaded = true
		pipe.points = Workloads.stairs(1500)
	await frames()
	pipes[0].free()
	remove_child(pipes[1])
	await frames(2)
	add_child(pipes[1])
	await _until(func(): return pipes[2].get_triangle_count() > 100000)
	check_eq(pipes[1].get_triangle_count(), pipes[2].get_triangle_count())
	# This one is still being built when the suite ends.
	pipes[2].points = Workloads.stairs(3000)
	await frames()


func test_appending_refills_only_the_last_chunks() -> void:
	var pipe := Splines.with_children(PipeSpline.new(), Workloads.stairs(60))
	pipe.chunk_length = 10
	add(pipe)
	var changed := []
	for mesh in pipe.get_chunk_meshes():
		mesh.changed.connect(func(): changed.append(true))
	Splines.with_children(pipe, [Workloads.stairs(61)[60]])
	await edits_pause()
	check_eq(changed.size(), 1)
	_check_equals_a_rebuild(pipe)


func test_random_edits_equal_a_full_rebuild() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 7
	for spline in [PipeSpline.new(), Splines.road([])]:
		spline.chunk_length = 5
		add(Splines.with_children(spline, Workloads.stairs(24), SplinePoint))
		for edit in 25:
			var point: SplinePoint = spline.get_child(-random.randi_range(1, 9))
			match random.randi_range(0, 4):
				0:
					point.free()
				1:
					point.position.x += random.randf()
				2:
					point.corner_radius = random.randf()
				_:
					var step := Vector3(random.randf(), random.randf(), -1) * 3
					Splines.with_children(
						spline, [spline.get_child(-1).position + step], SplinePoint
					)
			await frames(2)
			_check_equals_a_rebuild(spline)


func test_lods_reach_the_engine_by_either_way_in() -> void:
	var levels := []
	for uses_arrays in [false, true]:
		ProjectSettings.set_setting("splineworks/compatibility/use_surface_arrays", uses_arrays)
		var pipe := Splines.bare_pipe(Workloads.stairs(8))
		pipe.generate_lods = true
		pipe.rebuild()
		levels.append(RenderingServer.mesh_get_surface(own(pipe).mesh.get_rid(), 0).lods)
	ProjectSettings.set_setting("splineworks/compatibility/use_surface_arrays", false)
	check(levels[0].size() >= 3)
	check_eq(levels[0], levels[1])


func _until(is_done: Callable) -> void:
	for frame in 5000:
		if is_done.call():
			break
		OS.delay_msec(2)
		await frames()
	check(is_done.call())


func _check_equals_a_rebuild(spline: Node) -> void:
	var fresh := spline.duplicate()
	fresh.rebuild()
	check_eq(mesh_bytes(spline.get_chunk_meshes()), mesh_bytes(fresh.get_chunk_meshes()))
	check_eq(spline.get_placements(), fresh.get_placements())
	check_eq(spline.get_warnings().size(), fresh.get_warnings().size())
	fresh.free()
