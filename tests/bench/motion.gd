extends "res://tests/bench/table.gd"
## Splines that change while a game runs. They are hidden, so that drawing is not measured.

const BUDGET := "splineworks/updates/frame_budget_ms"


## The camera drives along, 200 m from the road's start. A second has 60 frames.
func endless() -> void:
	var camera := Camera3D.new()
	_tree.root.add_child(camera)
	RenderingServer.render_loop_enabled = false
	for budget in [0.0, 0.5]:
		ProjectSettings.set_setting(BUDGET, budget)
		var road := Workloads.endless()
		road.visible = false
		_tree.root.add_child(road)
		var drive := func(frame: int):
			camera.position = Workloads.endless_point(20 + frame / 12)
			for step in 5 if frame % 60 == 59 else 0:
				road.add_point(Workloads.endless_point(101 + frame / 60 * 5 + step))
				road.remove_point(0)
		var idle := Timing.median(await _frames(func(_frame): pass, 30))
		var frames := await _frames(drive, 60 * 21)
		var worst := range(21).map(func(i): return frames.slice(60 * i, 60 * i + 60).max() - idle)
		var name := "endless, budget %s ms: each second's worst frame" % budget
		var builds: Array = Timing.in_turn([road.rebuild], 21)[0]
		_row(name, "a full build", [worst, builds])
		_row("the worst of those", "a full build", [[worst.max()], [Timing.median(builds)]])
		road.free()
	ProjectSettings.set_setting(BUDGET, 0.0)
	RenderingServer.render_loop_enabled = true
	camera.free()


func animated_hoses() -> void:
	var move := func(hose: PipeSpline, frame: int):
		hose.get_child(1).position.y = 0.1 * sin(frame * 0.05)
	await _against_rebuilt("200 moving hoses", Workloads.hose, 200, move)


func sliding() -> void:
	var slide := func(snake: MeshSpline, frame: int): snake.style.layers[0].slide = 0.003 * frame
	await _against_rebuilt("20 sliding models of 20,000 vertices", Workloads.snake, 20, slide)


## Times whole frames, less an idle one.
func _against_rebuilt(name: String, make: Callable, count: int, change: Callable) -> void:
	var group := Node3D.new()
	group.visible = false
	var splines := range(count).map(func(_i): return make.call())
	splines.map(group.add_child)
	_tree.root.add_child(group)
	var change_all := func(frame: int):
		for spline in splines:
			change.call(spline, frame)
	var idle := Timing.median(await _frames(func(_frame): pass, 30))
	var times := [[], []]
	for turn in 6:
		splines.map(func(spline): spline.animated = turn % 2 == 0)
		times[turn % 2] += (await _frames(change_all, 60)).map(func(time): return time - idle)
	_row(name + ", animated", "rebuilt", times)
	group.free()
