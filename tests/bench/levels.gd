extends "res://tests/bench/table.gd"
## What whole levels cost to load, hold, draw and edit.

const Lands := preload("res://tests/support/lands.gd")
const Memory := preload("res://tests/support/memory.gd")
const Splines := preload("res://tests/support/splines.gd")
const STYLES := "res://addons/splineworks/presets/styles/%s.tres"


func factory() -> void:
	var camera := _camera(Vector3(50, 110, 125), Vector3(50, 0, 40))
	# The renderer's shaders and buffers are no part of a level.
	(await _show(_factory(100, true, {}))).free()
	var loads := {}
	var variants := {
		batched = {},
		plain = {},
		lods = {generate_lods = true},
		collision = {collision_enabled = true}
	}
	for title: String in variants:
		var level := await _load(
			title + " factory", _factory.bind(2000, title == "batched", variants[title])
		)
		level.free()
		loads[title] = []
	for run in 5:
		for title: String in variants:
			await _tree.process_frame
			var start := Time.get_ticks_usec()
			var level := _factory(2000, title == "batched", variants[title])
			level.visible = false
			_tree.root.add_child(level)
			await _tree.process_frame
			loads[title].append((Time.get_ticks_usec() - start) / 1000.0)
			level.free()
	for title: String in ["batched", "lods", "collision"]:
		_row("loading the factory: " + title, "plain", [loads[title], loads.plain])
	camera.free()


func edits_of_factory() -> void:
	var times := {}
	for count in [20000, 2000]:
		var level := _factory(count, true, {})
		level.visible = false
		_tree.root.add_child(level)
		var added := []
		var edits := {
			editing = func(frame): level.get_child(frame * 7).radius += 0.001,
			adding = func(frame): added.append(_add_pipe(level, frame * 7, 2000, {})),
			freeing = func(_frame): added.pop_back().free(),
		}
		for title: String in edits:
			var idle := Timing.median(await _frames(func(_frame): pass, 10))
			var frames := await _frames(edits[title], 41)
			times.get_or_add(title, []).append(frames.map(func(time): return time - idle))
		level.free()
	for title: String in times:
		_row(title + " a pipe among 20,000 batched", "among 2,000", times[title])


func county() -> void:
	for is_independent in [true, false]:
		await _measure_county(is_independent)


func _measure_county(is_independent: bool) -> void:
	var title := "county in independent chunks" if is_independent else "county"
	var camera := _camera(Vector3(-1500, 40, -1500), Vector3.ZERO)
	camera.far = 8000
	var heights := Lands.heights(2049, func(x, z): return 8 * sin(x / 70.0) * cos(z / 90.0))
	(await _show(_factory(100, true, {}))).free()
	var level := await _load(title, _county.bind(heights, is_independent))
	level.visible = false
	var road: MeshSpline = level.get_child(5)
	var move := func(frame: int) -> void:
		road.set_point_position(
			30, road.get_point_position(30) + Vector3.BACK * (frame % 2 * 4 - 2)
		)
	_row(
		"moving a point of the " + title,
		"an idle frame",
		[await _frames(move, 15), await _frames(func(_frame): pass, 15)]
	)
	level.free()
	camera.free()


func _camera(position: Vector3, target: Vector3) -> Camera3D:
	var camera := Camera3D.new()
	_tree.root.add_child(camera)
	camera.look_at_from_position(position, target)
	return camera


## Draw calls and triangles are counted only by a real renderer.
func _load(title: String, make: Callable) -> Node3D:
	var before := Memory.resident()
	var start := Time.get_ticks_usec()
	var level: Node3D = make.call()
	level.visible = false
	_tree.root.add_child(level)
	await _tree.physics_frame
	await _tree.process_frame
	var milliseconds := (Time.get_ticks_usec() - start) / 1000.0
	await _show(level)
	var kinds := [
		Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME
	]
	var drawn := kinds.map(
		func(kind): return _tree.root.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, kind)
	)
	var megabytes := (Memory.resident() - before) / 1e6
	var figures := "%d draw calls, %d triangles, %d MB" % (drawn + [megabytes])
	figures += ", drawn in %.2f ms of the CPU and %.2f of the GPU" % await _drawing_times()
	Timing.row([title, "%.0f" % milliseconds, figures, "", ""])
	return level


## The renderer's own measures, which leave out the wait for the window.
func _drawing_times() -> Array:
	var viewport := _tree.root.get_viewport_rid()
	RenderingServer.viewport_set_measure_render_time(viewport, true)
	var times := [[], []]
	for frame in 15:
		await _tree.process_frame
		times[0].append(RenderingServer.viewport_get_measured_render_time_cpu(viewport))
		times[1].append(RenderingServer.viewport_get_measured_render_time_gpu(viewport))
	RenderingServer.viewport_set_measure_render_time(viewport, false)
	# The first answers come some frames late.
	return times.map(func(each): return Timing.median(each.slice(4)))


func _show(level: Node3D) -> Node3D:
	if not level.is_inside_tree():
		_tree.root.add_child(level)
	level.visible = true
	for frame in 3:
		await _tree.process_frame
	return level


## As crowded as 2,000 pipes over 100 by 80 m.
func _factory(count: int, is_batched: bool, values: Dictionary) -> SplineManager:
	var level := SplineManager.new()
	level.set("batched", is_batched)
	for index in count:
		_add_pipe(level, index, count, values)
	return level


func _add_pipe(level: Node, index: int, count: int, values: Dictionary) -> PipeSpline:
	var pipe := PipeSpline.new()
	var columns := int(50 * sqrt(count / 2000.0))
	var bend := Vector3(2.5 + 0.5 * sin(index), 1.5 + 0.5 * sin(2 * index), 0)
	pipe.points = [Vector3.ZERO, Vector3.RIGHT * bend.x, bend, bend + Vector3.BACK * 2.5]
	pipe.position = Vector3(index % columns, 0, int(index / float(columns))) * 2
	pipe.rotation.y = index % 4 * PI / 2
	for property in values:
		pipe.set(property, values[property])
	level.add_child(pipe)
	return pipe


## Ten roads of 4 km, with points 40 m apart.
func _county(heights: PackedFloat32Array, is_independent: bool) -> Node3D:
	var level := Node3D.new()
	var body := Lands.body(3)
	var map: CollisionShape3D = body.get_child(0)
	map.shape.map_width = 2049
	map.shape.map_depth = 2049
	map.shape.map_data = heights
	map.scale = Vector3.ONE * 2
	var keeper := Lands.keeper(map)
	keeper.material = StandardMaterial3D.new()
	level.add_child(body)
	level.add_child(keeper)
	for row in 10:
		var place := func(step: int) -> Vector3:
			var at := Vector2(39.0 * step - 1950, 380.0 * row - 1700 + 60 * sin(step / 4.0))
			return Vector3(at.x, 16 * sin(at.x / 140) * cos(at.y / 180), at.y)
		var layers := [load(STYLES % "road"), load(STYLES % "guard_rail"), SplineGround.new()]
		var road := Splines.styled(layers, range(101).map(place))
		road.width = 8
		road.chunk_length = 100
		road.independent_chunks = is_independent
		road.collision_enabled = true
		level.add_child(road)
	return level
