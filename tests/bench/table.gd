extends RefCounted
## A table of benchmarks, in which each row times one job against another.

const Timing := preload("res://tests/bench/timing.gd")
const Workloads := preload("res://tests/bench/workloads.gd")

var _tree: SceneTree


func _init(tree: SceneTree) -> void:
	_tree = tree


## `times` holds those of the job, then those of the `other`.
func _row(name: String, other: String, times: Array) -> void:
	var ratio := "%.2f" % Timing.ratio(times[0], times[1])
	Timing.row([name, Timing.summary(times[0]), other, Timing.summary(times[1]), ratio])


## The times of whole frames, in each of which `work` is called.
func _frames(work: Callable, count: int) -> Array:
	var times := []
	for frame in count + 10:
		var start := Time.get_ticks_usec()
		work.call(frame)
		await _tree.process_frame
		if frame >= 10:
			times.append((Time.get_ticks_usec() - start) / 1000.0)
	return times
