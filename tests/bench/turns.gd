extends SceneTree
## Times the main workloads a turn at a time, so that two builds of the addon can take turns.
## Each line on the standard input starts a turn. An argument keeps the rows whose name contains it.

const Timing := preload("res://tests/bench/timing.gd")
const Towns := preload("res://tests/support/towns.gd")
const Workloads := preload("res://tests/bench/workloads.gd")
const TURNS := 9
const ROWS := {
	"rail": "_rail",
	"pipe": "_pipe",
	"road": "_road",
	"street.tres": "_street",
	"railway.tres": "_railway",
	"grid": "_grid",
	"highway": "_highway",
	"draped road, for 100,000 vertices": "_draped",
	"200 animated hoses": "_hoses",
	"edit at 20,000 points": "_edit",
	"100,000 points": "_long_pipe",
}

var _name: String


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	# As in bench.gd, this keeps page faults out of the yardstick.
	PackedByteArray().resize(14 << 20)
	OS.low_processor_usage_mode_sleep_usec = 0
	var filter := "".join(OS.get_cmdline_user_args())
	OS.read_string_from_stdin(16)
	for row: String in ROWS:
		if filter.is_empty() or filter in row:
			_name = row
			await call(ROWS[row])
			for child in root.get_children():
				child.free()
	quit()


func _rail() -> void:
	var polygon := Workloads.rail_profile()
	var points := Workloads.helix(2000)
	var extrude := func(): return SplineMesher.extrude(polygon, points)
	await _in_turns("the yardstick", [extrude, Timing.yardstick([extrude.call()])], 61)


func _pipe() -> void:
	await _against_yardstick(Workloads.pipe(), 61)


func _road() -> void:
	await _against_yardstick(Workloads.road(), 61)


func _street() -> void:
	await _against_yardstick(Workloads.circuit("street"), 15)


func _railway() -> void:
	await _against_yardstick(Workloads.circuit("railway"), 9)


func _highway() -> void:
	await _against_yardstick(Workloads.highway(), 9)


func _grid() -> void:
	var town := Towns.grid(21)
	root.add_child(town)
	await _in_turns("the yardstick", [town.rebuild, Timing.yardstick(Towns.meshes(town))], 1)


func _draped() -> void:
	root.add_child(Workloads.hills())
	await physics_frame
	await physics_frame
	var roads := [Workloads.road(), Workloads.road()]
	roads[0].terrain_mode = MeshSpline.TERRAIN_PHYSICS
	roads.map(root.add_child)
	var scales := roads.map(func(road): return 1e5 / road.get_vertex_count())
	await _in_turns("a plain one", roads.map(func(road): return road.rebuild), 11, scales)


func _long_pipe() -> void:
	var pipes := [100000, 10000].map(Workloads.long_pipe)
	for pipe: PipeSpline in pipes:
		pipe.sides = 4
		root.add_child(pipe)
	await _in_turns("10,000", pipes.map(func(pipe): return pipe.rebuild), 1)


func _hoses() -> void:
	var groups := []
	for is_animated in [true, false]:
		var hoses := range(200).map(func(_i): return Workloads.hose())
		for hose: PipeSpline in hoses:
			hose.animated = is_animated
			root.add_child(hose)
		groups.append(hoses)
	var move := func(frame: int, hoses: Array):
		for hose: PipeSpline in hoses:
			hose.get_child(1).position.y = 0.1 * sin(frame * 0.05)
	await _in_frames("rebuilt ones", groups.map(func(hoses): return move.bind(hoses)))


func _edit() -> void:
	var roads := [20000, 500].map(Workloads.spiral.bind(false))
	roads.map(root.add_child)
	var nudge := func(frame: int, road: MeshSpline):
		var index := road.get_point_count() >> 1
		var position := road.get_point_position(index)
		road.set_point_position(index, Vector3(position.x, 0.5 * sin(frame + 1), position.z))
	await _in_frames("500 points", roads.map(func(road): return nudge.bind(road)))


func _against_yardstick(spline: Node3D, runs: int) -> void:
	root.add_child(spline)
	var yardstick := Timing.yardstick(spline.get_chunk_meshes())
	await _in_turns("the yardstick", [spline.rebuild, yardstick], runs)


func _in_turns(other: String, jobs: Array, runs: int, scales := [1.0, 1.0]) -> void:
	for turn in TURNS:
		var times := Timing.in_turn(jobs, runs).map(Timing.median)
		_end_turn(other, [times[0] * scales[0], times[1] * scales[1]])
		await process_frame


## Times whole frames, in each of which a job is given the frame's number, less an idle frame.
func _in_frames(other: String, jobs: Array) -> void:
	for turn in TURNS:
		var times := []
		for job: Callable in jobs + [func(_frame): pass]:
			var frames := []
			for frame in 30:
				var start := Time.get_ticks_usec()
				job.call(frame)
				await process_frame
				frames.append((Time.get_ticks_usec() - start) / 1000.0)
			times.append(Timing.median(frames))
		_end_turn(other, [times[0] - times[2], times[1] - times[2]])


func _end_turn(other: String, times: Array) -> void:
	print("\t".join([_name, other, times[0], times[1]]))
	OS.read_string_from_stdin(16)
