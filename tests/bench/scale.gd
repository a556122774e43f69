extends "res://tests/bench/table.gd"
## What edits, idle frames, routes and refusals cost.


func refusing() -> void:
	var pipe := Workloads.long_pipe(200000)
	pipe.sides = 64
	var times: Array = Timing.in_turn([pipe.rebuild], 5)[0]
	Timing.row(["refusing 200,000 points, 64 sides", Timing.summary(times), "", "", ""])
	pipe.free()


func appending() -> void:
	var longer := Workloads.long_pipe(10050)
	var stairs := longer.points
	longer.free()
	for uses_children in [false, true]:
		var pipe := Workloads.long_pipe(0 if uses_children else 10000)
		pipe.chunk_length = 100
		for position in stairs.slice(0, 10000 if uses_children else 0):
			_add_point(pipe, position)
		_tree.root.add_child(pipe)
		var append := func():
			if uses_children:
				_add_point(pipe, stairs[pipe.get_child_count()])
			else:
				pipe.points = stairs.slice(0, pipe.points.size() + 1)
			pipe._update_spline()
		var name := "appending to 10,000 " + ("children" if uses_children else "points")
		_row(name, "a full rebuild", Timing.in_turn([append, pipe.rebuild], 21))
		pipe.free()


func idling() -> void:
	var empty := await _frames(func(_frame): pass, 300)
	var group := Node3D.new()
	# Hidden, so that drawing is not measured.
	group.visible = false
	for index in 1000:
		var pipe := Workloads.long_pipe(0)
		for position in Workloads.stairs(4):
			_add_point(pipe, position)
		group.add_child(pipe)
	_tree.root.add_child(group)
	var idle := await _frames(func(_frame): pass, 300)
	_row("a frame with 1,000 untouched splines", "an empty frame", [idle, empty])
	group.free()


func hoses() -> void:
	var group := Node3D.new()
	group.visible = false
	for index in 200:
		group.add_child(Workloads.hose())
	_tree.root.add_child(group)
	var hoses := group.get_children()
	var move := func(frame: int):
		for hose in hoses:
			hose.get_child(1).position.y = 0.1 * sin(frame * 0.05)
			if not hose.auto_update:
				hose.rebuild()
	var times := [[], []]
	for turn in 6:
		for hose in hoses:
			hose.auto_update = turn % 2 == 0
		times[turn % 2] += await _frames(move, 30)
	_row("a frame with 200 moving hoses", "rebuild() on each", times)
	group.free()


func threading() -> void:
	var pipe := Workloads.long_pipe(2000)
	pipe.threaded = true
	_tree.root.add_child(pipe)
	var times := []
	for run in 21:
		var start := Time.get_ticks_usec()
		pipe.radius += 0.001
		pipe._update_spline()
		var spent := Time.get_ticks_usec() - start
		OS.delay_msec(60)
		start = Time.get_ticks_usec()
		pipe._poll_spline()
		times.append((spent + Time.get_ticks_usec() - start) / 1000.0)
		await _tree.process_frame
	var rebuilds: Array = Timing.in_turn([pipe.rebuild], 21)[0]
	_row("threaded, pipe of 2,000: main thread", "a full rebuild", [times, rebuilds])
	pipe.free()


func routing() -> void:
	var room := Workloads.clutter()
	var pipe := Workloads.long_pipe(0)
	room.add_child(pipe)
	_tree.root.add_child(room)
	await _tree.physics_frame
	await _tree.physics_frame
	for hugs in [false, true]:
		pipe.route_hug_surfaces = hugs
		var find := pipe.find_route.bind(Vector3(1, 1, 1), Vector3(29, 3, 29))
		var name := (
			"routing across 30 m%s, %d points" % [", hugging" if hugs else "", find.call().size()]
		)
		Timing.row([name, Timing.summary(Timing.in_turn([find], 9)[0]), "", "", ""])
	room.free()


func filling() -> void:
	for job in [[100, 1.0], [1000, 3.2]]:
		var fill := Workloads.filled_room(job[0], job[1])
		_tree.root.add_child(fill)
		await fill.generated
		var generate := func():
			fill.seed += 1
			fill.generate()
		var times: Array = Timing.in_turn([generate], 9)[0]
		Timing.row(
			["filling with %d pipes" % fill.get_pipes().size(), Timing.summary(times), "", "", ""]
		)
		fill.queue_free()


func _add_point(pipe: PipeSpline, position: Vector3) -> void:
	var point := Node3D.new()
	point.position = position
	pipe.add_child(point)
