extends "res://tests/bench/table.gd"
## What a vertex costs with each finish, against a plain one.


func compare() -> void:
	var ground := Workloads.hills()
	_tree.root.add_child(ground)
	await _tree.physics_frame
	await _tree.physics_frame
	_compare("road", "draped", _drape)
	_compare("road", "draped in independent chunks", _drape_in_chunks)
	ground.free()
	_compare("road", "flat-shaded", func(road): road.style.layers[0].flat_shading = true)
	for workload in ["pipe", "road", "tiles"]:
		_compare(workload, "coloured", _colour)
		_compare(workload, "with distances", func(spline): spline.write_distance = true)
		_compare(workload, "lightmapped", func(spline): spline.lightmap_uv2 = true)


func _drape(road: MeshSpline) -> void:
	road.terrain_mode = MeshSpline.TERRAIN_PHYSICS


func _drape_in_chunks(road: MeshSpline) -> void:
	_drape(road)
	road.chunk_length = 100
	road.independent_chunks = true


func _colour(spline: Node3D) -> void:
	var colours := range(spline.get_point_count()).map(
		func(i): return Color.from_hsv(0.37 * i, 1, 1)
	)
	spline.point_colors = colours


func _compare(workload: String, finish: String, change: Callable) -> void:
	var make := (
		Workloads.long_pipe.bind(200) if workload == "pipe" else Callable(Workloads, workload)
	)
	var splines := [make.call(), make.call()]
	change.call(splines[0])
	splines.map(_tree.root.add_child)
	var times := Timing.in_turn(splines.map(func(spline): return spline.rebuild), 41)
	for index in 2:
		var count: int = splines[index].get_vertex_count()
		times[index] = times[index].map(func(time): return 1e6 * time / count)
		splines[index].free()
	_row("%s, %s" % [workload, finish], "plain", times)
