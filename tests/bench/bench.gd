extends SceneTree
## Prints the speed tables. An argument keeps only the rows whose name contains it.

const Finishes := preload("res://tests/bench/finishes.gd")
const Ground := preload("res://tests/bench/ground.gd")
const Growth := preload("res://tests/bench/growth.gd")
const Levels := preload("res://tests/bench/levels.gd")
const Motion := preload("res://tests/bench/motion.gd")
const Networks := preload("res://tests/bench/networks.gd")
const Pieces := preload("res://tests/bench/pieces.gd")
const Pipework := preload("res://tests/bench/pipework.gd")
const Play := preload("res://tests/bench/play.gd")
const Rivals := preload("res://tests/bench/rivals.gd")
const Scale := preload("res://tests/bench/scale.gd")
const Sizes := preload("res://tests/bench/sizes.gd")
const Timing := preload("res://tests/bench/timing.gd")
const Workloads := preload("res://tests/bench/workloads.gd")

var _filter := "".join(OS.get_cmdline_user_args())


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	# Freeing one large block stops the allocator from giving memory back between runs, as in a game
	# that has loaded anything. Otherwise page faults would slow the yardstick down.
	PackedByteArray().resize(14 << 20)
	print(OS.get_processor_name(), ", Godot ", Engine.get_version_info().string)
	var columns := ["Workload", "Triangles", "Ours, ms", "Yardstick, ms", "Yardsticks"]
	Timing.header(columns + ["CSGPolygon3D, ms (triangles)", "SurfaceTool, ms"])
	if _wanted("rail"):
		var polygon := Workloads.rail_profile()
		var points := Workloads.helix(2000)
		var extrude := func(): return SplineMesher.extrude(polygon, points)
		_compare("rail", extrude, [extrude.call()], polygon, points)
	if _wanted("pipe"):
		var pipe := Workloads.pipe()
		root.add_child(pipe)
		var rings := Rivals.ring_centres(pipe.mesh, 17)
		_compare("pipe", pipe.rebuild, [pipe.mesh], Workloads.circle(0.1, 16), rings)
		pipe.free()
	for name in ["tiles", "spheres", "pieces", "walls", "shaped", "area", "slab"].filter(_wanted):
		var tiles: MeshInstance3D = Workloads.new().call(name)
		root.add_child(tiles)
		_compare(name, tiles.rebuild, [tiles.mesh])
		tiles.free()
	if _wanted("room"):
		var room := Workloads.room()
		root.add_child(room)
		_compare(
			"room of 200 pipes",
			room.rebuild_all,
			room.get_splines().map(func(pipe): return pipe.mesh)
		)
		room.free()
	if _wanted("road"):
		await _roads()
	await _scale()
	if _wanted("sizes"):
		Sizes.time(root)
	if _wanted("memory") and OS.get_name() == "Linux" and DisplayServer.get_name() == "headless":
		Sizes.memory()
	quit()


func _scale() -> void:
	OS.low_processor_usage_mode_sleep_usec = 0
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	var scale := Scale.new(self)
	Timing.header(["Measure", "Ours, ms", "Against", "That, ms", "Ratio"])
	for name in ["idling", "hoses", "appending", "threading", "routing", "filling", "refusing"]:
		if _wanted(name):
			await scale.call(name)
	if _wanted("pieces"):
		Pieces.new(self).measuring()
	var motion := Motion.new(self)
	Timing.header(["Motion", "Ours, ms", "Against", "That, ms", "Ratio"])
	for name in ["endless", "animated_hoses", "sliding"].filter(_wanted):
		await motion.call(name)
	if _wanted("finishes"):
		Timing.header(["For each vertex", "Ours, ns", "Against", "That, ns", "Ratio"])
		await Finishes.new(self).compare()
	var play := Play.new(self)
	Timing.header(["Play", "Ours, ms", "Against", "That, ms", "Ratio"])
	for name in ["sampling", "followers", "nearest", "splitting"]:
		if _wanted("play " + name):
			await play.call(name)
	for name in ["tracing", "cables"].filter(_wanted):
		await Pipework.new(self).call(name)
	var growth := Growth.new(self)
	Timing.header(["Growth", "Large, ms", "Against", "Small, ms", "Ratio"])
	for name in ["edit", "closest", "chains", "branches", "collision", "scenes"]:
		if _wanted(name):
			await growth.call(name)
	var networks := Networks.new(self)
	Timing.header(["Networks", "Ours, ms", "Against", "That, ms", "Ratio"])
	for name in [
		"grid_build", "grid_edits", "grid_lanes", "drivers", "short_queries", "map_import"
	]:
		if _wanted(name):
			await networks.call(name)
	Timing.header(["Levels", "Ours, ms", "Against", "That, ms", "Ratio"])
	for name in ["factory", "edits_of_factory", "county"].filter(_wanted):
		await Levels.new(self).call(name)
	if _wanted("stamp"):
		Timing.header(["Ground", "Ours, ms", "Against", "That, ms", "Ratio"])
		Ground.new(self).stamp()


func _roads() -> void:
	var road := Workloads.road()
	root.add_child(road)
	# CSG needs a solid, so it has a thin wedge with as many sides.
	var wedge := PackedVector2Array(
		range(8).map(func(i): return Vector2(12.0 * i / 7 - 6, 0.01 * (i % 2)))
	)
	wedge.append(Vector2(0, -0.2))
	var rings := Rivals.ring_centres(road.mesh, 10)
	_compare("road", road.rebuild, [road.mesh], wedge, rings)
	road.collision_enabled = true
	_compare("road with collision", road.rebuild, [road.mesh], wedge, rings)
	road.collision_enabled = false
	var ground := Workloads.hills()
	root.add_child(ground)
	await physics_frame
	await physics_frame
	road.terrain_mode = MeshSpline.TERRAIN_PHYSICS
	road.rebuild()
	_compare("road on a height map", road.rebuild, [road.mesh])
	road.free()
	ground.free()


func _wanted(name: String) -> bool:
	return _filter.is_empty() or _filter in name


func _compare(name: String, build: Callable, meshes: Array, polygon = null, points = null) -> void:
	var times := Timing.in_turn([build, Timing.yardstick(meshes)], 21 if " " in name else 501)
	var triangles := 0
	for mesh: ArrayMesh in meshes:
		for surface in mesh.get_surface_count():
			triangles += mesh.surface_get_array_index_len(surface) / 3
	var cells := [name, triangles, Timing.summary(times[0]), Timing.summary(times[1])]
	cells.append("%.2f" % Timing.ratio(times[0], times[1]))
	if polygon != null:
		cells.append("%.0f (%d)" % Rivals.csg(root, polygon, points, "collision" in name))
		var plain: Array = Timing.in_turn([Rivals.surface_tool.bind(polygon, points)], 5)[0]
		cells.append("%.1f" % Timing.median(plain))
	Timing.row(cells)
