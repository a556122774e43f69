@tool
extends Node
## Prints how the cost of the editor's Sharp command grows with the number of selected points.

const Splines := preload("res://tests/support/splines.gd")
const Timing := preload("res://tests/bench/timing.gd")

const LARGE := 2000
const SMALL := 200
const ROUNDS := 5
## The editor follows a change of selection, and updates its docks, over this many frames.
const SETTLING_FRAMES := 3


func compare() -> void:
	OS.low_processor_usage_mode = false
	OS.low_processor_usage_mode_sleep_usec = 0
	Timing.header(["Growth in the editor", "Large, ms", "Against", "Small, ms", "Ratio"])
	var large := []
	var small := []
	for turn in ROUNDS:
		large.append(await _time_sharp(LARGE))
		small.append(await _time_sharp(SMALL))
	var ratio := "%.2f" % Timing.ratio(large, small)
	Timing.row(
		["Sharp on 2,000 plain points", Timing.summary(large), SMALL, Timing.summary(small), ratio]
	)


## The milliseconds from the command until the editor has settled, in a new scene.
func _time_sharp(count: int) -> float:
	var positions := range(count).map(func(index): return Vector3(4 * index, 0, index % 2))
	var root := Node3D.new()
	root.add_child(Splines.with_children(Splines.road([]), positions), true)
	var path := "res://sharp_%d.tscn" % Time.get_ticks_usec()
	ResourceSaver.save(Splines.packed(root), path)
	EditorInterface.open_scene_from_path(path)
	await _settle()
	var road := EditorInterface.get_edited_scene_root().get_child(0)
	for point in road.get_children():
		EditorInterface.get_selection().add_node(point)
	await _settle()
	var tools := _tools()
	var start := Time.get_ticks_usec()
	tools.run(&"sharp")
	await _settle()
	var milliseconds := (Time.get_ticks_usec() - start) / 1000.0
	if road._get_point_values(&"sharp").count(true) != count:
		push_error("Not all of the %d points became sharp" % count)
	EditorInterface.get_selection().clear()
	EditorInterface.close_scene()
	await _settle()
	return milliseconds


func _tools() -> Node:
	for node in get_tree().root.find_children("*", "EditorPlugin", true, false):
		if node.get_script() == load("res://addons/splineworks/plugin.gd"):
			return node.tools
	return null


func _settle() -> void:
	for frame in SETTLING_FRAMES:
		await get_tree().process_frame
