extends SceneTree
## Prints the bytes of a long pipe's mesh, and the peak extra memory of its first build and of a
## rebuild. It is a program of its own, since a used heap would hide both. Arguments: points, sides.

const Memory := preload("res://tests/support/memory.gd")
const Workloads := preload("res://tests/bench/workloads.gd")


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var small := Workloads.long_pipe(3)
	small.rebuild()
	small.free()
	var pipe := Workloads.long_pipe(int(arguments[0]))
	pipe.sides = int(arguments[1])
	var peaks := [Memory.peak_during(pipe.rebuild), Memory.peak_during(pipe.rebuild)]
	var surface: Dictionary = pipe.mesh.get("_surfaces")[0]
	var bytes := 0
	for buffer in ["vertex_data", "attribute_data", "index_data"]:
		bytes += surface[buffer].size()
	print("%d %f %f" % [bytes, peaks[0], peaks[1]])
	pipe.free()
	quit()
