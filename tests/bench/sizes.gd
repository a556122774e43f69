extends RefCounted
## How time and memory grow with the number of points.

const Chart := preload("res://tests/bench/chart.gd")
const Rivals := preload("res://tests/bench/rivals.gd")
const Timing := preload("res://tests/bench/timing.gd")
const Workloads := preload("res://tests/bench/workloads.gd")
const COUNTS := [100, 1000, 10000, 100000]
const SIDES := 4


## Also draws the chart, if SPLINEWORKS_CHART names a file for it.
static func time(parent: Node) -> void:
	var columns := ["Points", "Triangles", "Ours, ms", "Times the last"]
	Timing.header(columns + ["CSGPolygon3D, ms", "SurfaceTool, ms"])
	var last := 0.0
	var series := {Splineworks = [], CSGPolygon3D = [], SurfaceTool = []}
	for count in COUNTS:
		var pipe := Workloads.long_pipe(count)
		pipe.sides = SIDES
		var times: Array = Timing.in_turn([pipe.rebuild], 9 if count > 10000 else 41)[0]
		var cells := [count, pipe.get_triangle_count(), Timing.summary(times)]
		cells.append("%.1f" % (Timing.median(times) / last) if last else "")
		series.Splineworks.append(Vector2(count, Timing.median(times)))
		if count <= 10000:
			var rings := Rivals.ring_centres(pipe.mesh, SIDES + 1)
			var polygon := Workloads.circle(0.1, SIDES)
			var plain := Timing.in_turn([Rivals.surface_tool.bind(polygon, rings)], 3)
			series.SurfaceTool.append(Vector2(count, Timing.median(plain[0])))
			if count <= 1000:
				series.CSGPolygon3D.append(Vector2(count, Rivals.csg(parent, polygon, rings)[0]))
		for rival in [series.CSGPolygon3D, series.SurfaceTool]:
			cells.append("%.1f" % rival[-1].y if rival[-1].x == count else "")
		Timing.row(cells)
		last = Timing.median(times)
		pipe.free()
	var chart := OS.get_environment("SPLINEWORKS_CHART")
	if chart:
		FileAccess.open(chart, FileAccess.WRITE).store_string(Chart.svg(series))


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
