extends RefCounted
## How time and memory grow with the number of points.

const Rivals := preload("res://tests/bench/rivals.gd")
const Timing := preload("res://tests/bench/timing.gd")
const Workloads := preload("res://tests/bench/workloads.gd")
const COUNTS := [100, 1000, 10000, 100000]
const SIDES := 4


static func time(parent: Node) -> void:
	var columns := ["Points", "Triangles", "Ours, ms", "Times the last"]
	Timing.header(columns + ["CSGPolygon3D, ms", "SurfaceTool, ms"])
	var last := 0.0
	for count in COUNTS:
		var pipe := Workloads.long_pipe(count)
		pipe.sides = SIDES
		var times: Array = Timing.in_turn([pipe.rebuild], 9 if count > 10000 else 41)[0]
		var cells := [count, pipe.get_triangle_count(), Timing.summary(times)]
		cells.append("%.1f" % (Timing.median(times) / last) if last else "")
		var rivals := ["", ""]
		if count <= 10000:
			var rings := Rivals.ring_centres(pipe.mesh, SIDES + 1)
			var polygon := Workloads.circle(0.1, SIDES)
			var plain := Timing.in_turn([Rivals.surface_tool.bind(polygon, rings)], 3)
			rivals[1] = "%.1f" % Timing.median(plain[0])
			if count <= 1000:
				rivals[0] = "%.0f" % Rivals.csg(parent, polygon, rings)[0]
		Timing.row(cells + rivals)
		last = Timing.median(times)
		pipe.free()


static func memory() -> void:
	var columns := ["Points", "Sides", "Mesh, MB", "First build's peak, MB"]
	Timing.header(columns + ["Rebuild's peak, MB", "Of the mesh"])
	var start := ["--headless", "--no-header", "--path", ProjectSettings.globalize_path("res://")]
	for size in [[1000, SIDES], [10000, SIDES], [100000, SIDES], [10000, 16]]:
		var output := []
		var script := ["-s", "res://tests/bench/peak.gd", "--", str(size[0]), str(size[1])]
		OS.execute(OS.get_executable_path(), start + script, output)
		var bytes := Array(output[0].split_floats(" "))
		var megabytes := bytes.map(func(count): return "%.1f" % (count / 1e6))
		Timing.row(size + megabytes + ["%.2f" % (bytes[2] / bytes[0])])
