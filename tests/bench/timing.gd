extends RefCounted
## Timing for the benchmarks. Samples of rivals are taken in turn, so that noise hits all alike.


## The times of each callable in milliseconds, in the order that they were taken.
static func in_turn(callables: Array, runs: int) -> Array:
	var times := callables.map(func(_callable): return [])
	for run in runs + 2:
		for index in callables.size():
			var start := Time.get_ticks_usec()
			callables[index].call()
			if run >= 2:
				times[index].append((Time.get_ticks_usec() - start) / 1000.0)
	return times


static func median(times: Array) -> float:
	return _quartile(times, 2)


## The median ratio of neighbouring samples, which a change in the machine's speed hits alike.
static func ratio(times: Array, others: Array) -> float:
	return median(range(times.size()).map(func(run): return times[run] / others[run]))


## The median, with half the range between the quartiles.
static func summary(times: Array) -> String:
	var spread := (_quartile(times, 3) - _quartile(times, 1)) / 2.0
	return "%.3f ± %.3f" % [median(times), spread]


## Hands the finished meshes to the engine by its public call, and does nothing else.
static func yardstick(meshes: Array) -> Callable:
	var jobs := []
	for mesh: ArrayMesh in meshes:
		jobs.append([ArrayMesh.new(), range(mesh.get_surface_count()).map(mesh.surface_get_arrays)])
	return func():
		for job in jobs:
			job[0].clear_surfaces()
			for arrays in job[1]:
				job[0].add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)


static func row(cells: Array) -> void:
	print("| ", " | ".join(cells.map(func(cell): return str(cell))), " |")


static func header(cells: Array) -> void:
	print()
	row(cells)
	row(cells.map(func(_cell): return "---"))


static func _quartile(times: Array, quarters: int) -> float:
	var sorted := times.duplicate()
	sorted.sort()
	return sorted[sorted.size() * quarters >> 2]
