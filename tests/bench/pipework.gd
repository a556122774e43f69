extends "res://tests/bench/table.gd"
## What a factory game asks of its pipes and cables.


func tracing() -> void:
	var mains := [_factory(2000), _factory(200), _factory(20000)]
	await _tree.process_frame
	var traces := mains.map(func(main): return func(): main.trace(randf()))
	_row("a trace over 2,000 pipes", "200", Timing.in_turn(traces.slice(0, 2), 41))
	_row("over 20,000", "2,000", Timing.in_turn([traces[2], traces[0]], 11))
	mains.pop_back().free()
	var pipes: Array = mains[0].trace(0.0).map(func(stretch): return stretch.pipe)
	var literals := func():
		pipes.map(func(pipe): return {pipe = pipe, from = 0, to = 1, travelled = 2})
	var again := Timing.in_turn([mains[0].trace.bind(0.0), literals], 41)
	_row("the same trace again", "a script making its dictionaries", again)
	var overlaps := mains.slice(0, 2).map(func(main): return _leaf(main).get_overlaps)
	_row("get_overlaps among 2,000", "200", Timing.in_turn(overlaps, 21))
	var flow := PipeFlow.new()
	var idle := await _frames(func(_frame): pass, 60)
	mains[0].add_child(flow)
	_row(
		"a frame with liquid spreading among 2,000",
		"with none",
		[await _frames(func(_frame): pass, 60), idle]
	)
	for main in mains:
		main.get_child(1).open = false
	await _tree.process_frame
	_row("a trace to a shut valve, among 2,000", "200", Timing.in_turn(traces.slice(0, 2), 41))
	for main in mains:
		main.free()


## A main with a valve, on which each pipe has up to ten branches.
func _factory(count: int) -> PipeSpline:
	var main := Workloads.hose()
	main.sag = 0
	main.sides = 3
	main.visible = false
	main.auto_update = false
	main.get_child(1).fitting = SplinePoint.FITTING_VALVE
	main.add_point(Vector3(30, 0, 0))
	var pipes: Array[PipeSpline] = [main]
	var depths := [0]
	for index in count - 1:
		var pipe := pipes[index / 10].branch(5 + 2 * (index % 10))
		depths.append(depths[index / 10] + 1)
		pipe.add_point(Basis.IDENTITY[depths[-1] % 3] * 30)
		pipes.append(pipe)
	_tree.root.add_child(main)
	return main


func _leaf(main: PipeSpline) -> PipeSpline:
	return main.find_children("*", "PipeSpline", true, false).back()


func cables() -> void:
	var group := Node3D.new()
	group.visible = false
	var hoses := range(100).map(func(_index): return Workloads.hose())
	hoses.map(group.add_child)
	_tree.root.add_child(group)
	var shake := func(frame: int):
		for hose in hoses:
			hose.get_child(1).position.z = 0.1 * sin(frame * 0.05)
	var wait := func(_frame): pass
	var idle := await _frames(wait, 60)
	var times := [[], []]
	for turn in 6:
		hoses.map(func(hose): hose.simulated = turn % 2 == 0)
		hoses.map(func(hose): hose.animated = true)
		times[turn % 2] += await _paced(shake)
	_row("100 swinging cables", "animated, and moved", times)
	hoses.map(func(hose): hose.simulated = true)
	await _tree.create_timer(10).timeout
	_row("the same, asleep", "not simulated", [await _frames(wait, 60), idle])
	var ground := Workloads.Splines.block(Vector3(20, 1, 20), Vector3(0, -0.9, 0))
	group.add_child(ground)
	_row("the same, dragged on a floor", "animated, and moved", [await _paced(shake), times[1]])
	group.free()


## As `_frames`, but sixty to a second, so that each has a game's share of time to simulate.
func _paced(work: Callable) -> Array:
	var times := []
	var start := Time.get_ticks_usec()
	for frame in 130:
		while Time.get_ticks_usec() < start + 16667:
			pass
		start = Time.get_ticks_usec()
		work.call(frame)
		await _tree.process_frame
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	return times.slice(10)
