extends "res://tests/bench/table.gd"
## What a game does in every frame, against the engine's own way or a script's.

const Splines := preload("res://tests/support/splines.gd")


func sampling() -> void:
	var road := Workloads.road()
	var curve := road.to_curve3d()
	var multimesh := MultiMesh.new()
	for count in [2000, 20000]:
		var random := RandomNumberGenerator.new()
		random.seed = 1
		var distances: PackedFloat32Array = range(count).map(func(_i): return random.randf() * 5000)
		var by_curve := func():
			var positions := PackedVector3Array()
			positions.resize(count)
			for index in count:
				positions[index] = curve.sample_baked(distances[index])
		var rival := "sample_baked in a loop"
		var ours := road.sample_positions.bind(distances)
		_row("sample_positions, %d" % count, rival, Timing.in_turn([ours, by_curve], 101))
		ours = road.sample_into.bind(multimesh, distances)
		_row("sample_into, %d" % count, rival, Timing.in_turn([ours, by_curve], 101))
	road.free()


func followers() -> void:
	for count in [1000, 10000]:
		var road := Workloads.road()
		var path := Path3D.new()
		path.curve = road.to_curve3d()
		for index in count:
			road.add_child(SplineFollower.new())
			road.get_child(index).distance = index * 5000.0 / count
			road.get_child(index).speed = 20
			path.add_child(PathFollow3D.new())
		var theirs: Array[PathFollow3D] = []
		theirs.assign(path.get_children())
		road.visible = false
		_tree.root.add_child(road)
		_tree.root.add_child(path)
		for index in count:
			theirs[index].progress = index * 5000.0 / count
		var by_script := func():
			for follower in theirs:
				follower.progress += 0.3
		var times := [[], []]
		for run in 101:
			await _tree.process_frame
			var start := Time.get_ticks_usec()
			await _tree.process_frame
			times[0].append((Time.get_ticks_usec() - start) / 1000.0)
			start = Time.get_ticks_usec()
			by_script.call()
			times[1].append((Time.get_ticks_usec() - start) / 1000.0)
		_row("a whole frame of %d followers" % count, "a loop over PathFollow3Ds", times)
		road.free()
		path.free()


func nearest() -> void:
	for count in [500, 5000]:
		var manager := SplineManager.new()
		for index in count:
			var pipe := Splines.bare_pipe(Splines.ELBOW)
			pipe.position = Vector3(index % 25, 0, index / 25.0) * 4
			manager.add_child(pipe)
		manager.visible = false
		_tree.root.add_child(manager)
		var place := Vector3(50, 0, 40)
		var by_hand := func():
			var best := INF
			for pipe: PipeSpline in manager.get_children():
				var local := pipe.to_local(place)
				var gap := pipe.sample(pipe.get_closest_distance(local)).origin.distance_to(local)
				best = minf(best, gap)
		var times := Timing.in_turn([manager.find_nearest.bind(place, 5), by_hand], 51)
		_row("find_nearest among %d" % count, "a script's loop", times)
		manager.free()


func splitting() -> void:
	var times := [[], []]
	for run in 5:
		for index in 2:
			var road := Workloads.spiral([10000, 1000][index], false)
			var start := Time.get_ticks_usec()
			road.join(road.split(road.get_length() * 0.4))
			times[index].append((Time.get_ticks_usec() - start) / 1000.0)
			road.free()
	_row("split and join, 10,000 points", "1,000", times)
