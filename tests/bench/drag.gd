@tool
extends Node
## Prints what dragging a point costs in each frame of the real editor, runs sharp.gd, then quits.

const Sharp := preload("res://tests/bench/sharp.gd")
const Splines := preload("res://tests/support/splines.gd")
const Timing := preload("res://tests/bench/timing.gd")
const Workloads := preload("res://tests/bench/workloads.gd")

const ROUNDS := 5
const FRAMES := 30

var _is_drawn := DisplayServer.get_name() != "headless"


func _ready() -> void:
	# See bench.gd.
	PackedByteArray().resize(14 << 20)
	var root := await _open_scene()
	var pipe: PipeSpline = root.get_child(0)
	var builds := Splines.builds_of(pipe)
	var yardstick := Timing.yardstick([pipe.mesh])
	var point := []
	var other := []
	var yardsticks := []
	for turn in ROUNDS:
		point += await _drag(pipe.get_child(4))
		other += await _drag(root.get_child(1))
		yardsticks += Timing.in_turn([yardstick], FRAMES)[0]
	if builds.size() != ROUNDS * FRAMES:
		push_error("%d builds in %d frames of dragging" % [builds.size(), ROUNDS * FRAMES])
	var ours := Timing.median(point) - Timing.median(other)
	var columns := ["Workload", "Frame with a point, ms", "With another node, ms", "Yardstick, ms"]
	Timing.header(columns + ["Yardsticks"])
	var cells := ["drag"] + [point, other, yardsticks].map(Timing.summary)
	Timing.row(cells + ["%.2f" % (ours / Timing.median(yardsticks))])
	var sharp := Sharp.new()
	add_child(sharp)
	await sharp.compare()
	get_tree().quit()


func _open_scene() -> Node:
	var root := Node3D.new()
	root.add_child(Workloads.pipe())
	root.get_child(0).collision_enabled = true
	root.add_child(Node3D.new())
	ResourceSaver.save(Splines.packed(root), "res://drag.tscn")
	EditorInterface.open_scene_from_path("res://drag.tscn")
	EditorInterface.set_main_screen_editor("3D")
	await get_tree().create_timer(1.0).timeout
	return EditorInterface.get_edited_scene_root()


## The milliseconds of each frame, up to where the renderer starts to draw it.
func _drag(node: Node3D) -> Array:
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	await get_tree().create_timer(0.7).timeout
	OS.low_processor_usage_mode = false
	OS.low_processor_usage_mode_sleep_usec = 0
	await get_tree().process_frame
	var times := []
	for frame in FRAMES:
		var start := Time.get_ticks_usec()
		node.position.y += 0.01 if frame < FRAMES >> 1 else -0.01
		await (RenderingServer.frame_pre_draw if _is_drawn else get_tree().process_frame)
		times.append((Time.get_ticks_usec() - start) / 1000.0)
		if _is_drawn:
			await get_tree().process_frame
	return times
