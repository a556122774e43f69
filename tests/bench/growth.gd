extends "res://tests/bench/table.gd"
## How costs grow with the size of the job. Each row times a large case against a small one.

const Splines := preload("res://tests/support/splines.gd")


func edit() -> void:
	for kind in ["points", "children", "points with collision"]:
		var roads := [20000, 500].map(Workloads.spiral.bind(kind == "children"))
		var edits := []
		for road: MeshSpline in roads:
			road.collision_enabled = "collision" in kind
			_tree.root.add_child(road)
			edits.append(_nudge.bind(road, road.get_point_count() >> 1, [0]))
		await _tree.process_frame
		_row("edit, 20,000 " + kind, "500", Timing.in_turn(edits, 201))
		roads.map(func(road): road.free())


func closest() -> void:
	for is_independent in [false, true]:
		var roads := [10000, 100].map(Workloads.spiral.bind(false))
		var searches := []
		for road: MeshSpline in roads:
			road.independent_chunks = is_independent
			var places := range(1000).map(
				func(i): return road.sample(road.get_length() * i / 1000).origin + Vector3.ONE
			)
			searches.append(func(): places.map(road.get_closest_distance))
		var name := "1,000 closest distances, 10,000 points"
		_row(
			name + (", independent" if is_independent else ""), "100", Timing.in_turn(searches, 21)
		)
		roads.map(func(road): road.free())


func chains() -> void:
	await _in_stages("a chain of 200 branches", [200, 50], Workloads.chain, "radius", 0.09)


func branches() -> void:
	var jobs := []
	var pipes := []
	for count in [1000, 100]:
		var places := range(count + 2).map(func(i): return Vector3(2 * i, 0, 0))
		var pipe := Splines.with_children(PipeSpline.new(), places)
		for index in count:
			pipe.get_child(index + 1).add_child(Splines.bare_pipe([Vector3.UP]))
		_tree.root.add_child(pipe)
		pipes.append(pipe)
		jobs.append(_split_and_join.bind(pipe))
	var times := [[], []]
	for run in 5:
		for index in 2:
			await _tree.process_frame
			times[index].append_array(await _frames_of(jobs[index]))
	_row("splitting and joining a pipe with 1,000 branches", "100", times)
	pipes.map(func(pipe): pipe.free())


func _split_and_join(pipe: PipeSpline) -> void:
	pipe.join(pipe.split(pipe.get_length() / 2 + 0.3))


## The time of a job, with the updates that it leaves for the end of the frame.
func _frames_of(job: Callable) -> Array:
	var start := Time.get_ticks_usec()
	job.call()
	await _tree.process_frame
	return [(Time.get_ticks_usec() - start) / 1000.0]


func collision() -> void:
	var make := func(chunks: int):
		var road := Splines.road(range(chunks + 1).map(func(i): return Vector3(5 * i, 0, sin(i))))
		road.chunk_length = road.get_length() / chunks
		road.collision_enabled = true
		return road
	await _in_stages("2,000 chunks with collision", [2000, 500], make, "width", 5.0)


func scenes() -> void:
	var make := func(count: int):
		var layer := Splines.tiles([Splines.packed(Node3D.new())], SplineTiles.MODE_SCENES)
		layer.tile_length = 1
		return Splines.styled([layer], [Vector3.ZERO, Vector3(count, 0, 0)])
	await _in_stages("16,000 live tiles", [16000, 4000], make, "trim_end", 0.5)


func _nudge(road: MeshSpline, index: int, step: Array) -> void:
	step[0] += 1
	var position := road.get_point_position(index)
	road.set_point_position(index, Vector3(position.x, 0.5 * sin(step[0]), position.z))
	road._update_spline()


## Times entering the tree, an edit, and freeing, each to the end of its frame.
func _in_stages(name: String, sizes: Array, make: Callable, property: String, value) -> void:
	var stages := {"building": [[], []], "editing": [[], []], "freeing": [[], []]}
	for run in 5:
		for index in 2:
			var spline: Node3D = make.call(sizes[index])
			# Hidden, so that drawing is not measured.
			spline.visible = false
			var change := func():
				spline.set(property, value)
				if spline is PipeSpline:
					spline.get_child(0).position.x -= 0.1
			var steps := [_tree.root.add_child.bind(spline), change, func(): spline.free()]
			for stage in 3:
				await _tree.process_frame
				var start := Time.get_ticks_usec()
				steps[stage].call()
				await _tree.process_frame
				stages.values()[stage][index].append((Time.get_ticks_usec() - start) / 1000.0)
	for stage: String in stages:
		_row("%s %s" % [stage, name], str(sizes[1]), stages[stage])
