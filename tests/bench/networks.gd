extends "res://tests/bench/table.gd"
## What networks cost: building, editing, lanes and traffic.

const Maps := preload("res://tests/support/maps.gd")
const Towns := preload("res://tests/support/towns.gd")


func grid_build() -> void:
	for count in [21, 66]:
		var network := _add(Towns.grid(count))
		var times := Timing.in_turn([network.rebuild, Timing.yardstick(Towns.meshes(network))], 11)
		_row("building a grid of %d junctions" % (count * count), "the yardstick", times)
		network.free()


## In the first two the town grows with its streets. In the last, by streets that are not touched.
func grid_edits() -> void:
	var towns := [Towns.grid(7), Towns.grid(21), Towns.grid(66), Towns.grid(21)]
	for copy in 9:
		var more := Towns.grid(21)
		for road in more.get_children():
			road.position.x = 2000 * (copy + 1)
			road.reparent(towns[3], false)
		more.free()
	var times := Timing.in_turn(towns.map(func(town): return _mover(_add(town))), 41)
	_row("moving an end among 441 junctions", "among 49", [times[1], times[0]])
	_row("among 4,356, on a street three times as long", "among 441", [times[2], times[1]])
	_row("among 4,410, on the same street", "among 441", [times[3], times[1]])
	for town in towns:
		town.free()


func grid_lanes() -> void:
	var towns := [21, 66].map(func(count): return _add(Towns.grid(count)))
	var first := towns.map(
		func(town):
			var start := Time.get_ticks_usec()
			town.get_lane_count()
			return [(Time.get_ticks_usec() - start) / 1000.0]
	)
	_row("the first lane query among 4,356 junctions", "among 441", [first[1], first[0]])
	var routes := [[towns[1], 5200], [towns[0], 1600]].map(
		func(each): return each[0].find_route.bind(Vector3(20, 0, 0), Vector3(each[1], 0, each[1]))
	)
	_row("a route from corner to corner among 4,356", "among 441", Timing.in_turn(routes, 11))
	var edits := [towns[1], towns[0]].map(
		func(town):
			var move := _mover(town)
			return func():
				move.call()
				town.get_lane_count()
	)
	_row("an edit and then a lane query among 4,356", "among 441", Timing.in_turn(edits, 11))
	towns.map(func(town): town.free())


## The larger town is as crowded as the smaller.
func drivers() -> void:
	var frames := []
	for count: int in [10000, 1000]:
		var streets := 66 if count > 1000 else 21
		var town := _add(Towns.grid(streets))
		var links := streets * (streets - 1)
		for index in count:
			var car := SplineFollower.new()
			var along := 20 + 80 * (index % (streets - 1)) + 12 * int(index / float(links))
			car.position = Vector3(along, 0, 2 + 80 * (int(index / (streets - 1.0)) % streets))
			car.speed = 12
			town.add_child(car)
		frames.append(await _frames(func(_frame): pass, 200))
		town.free()
	_row("a frame with 10,000 drivers", "with 1,000", frames)


## The larger town is nine of the smaller, so that the same edit touches as much of each.
func short_queries() -> void:
	var towns := [Towns.grid(11), Towns.grid(11)]
	for copy in 8:
		var more := Towns.grid(11)
		for road in more.get_children():
			road.position.x = 2000 * (copy + 1)
			road.reparent(towns[0], false)
		more.free()
	for town: SplineNetwork in towns:
		var tracks := Towns.turnout()
		for track in tracks.get_children():
			track.position.z = -500
			track.reparent(town, false)
		tracks.free()
		_add(town)
	for method in ["find_route", "get_lane_count", "get_switch"]:
		var queries := towns.map(_short_query.bind(method))
		_row("`%s` in a town nine times the size" % method, "once", Timing.in_turn(queries, 101))
		var edits := []
		for index in 2:
			var move := _mover(towns[index])
			edits.append(func(): [move, queries[index]].map(func(job): job.call()))
		_row("an edit, and then the same", "once", Timing.in_turn(edits, 41))
	towns.map(func(town): town.free())


func _short_query(town: SplineNetwork, method: String) -> Callable:
	var kinds := town.get_junctions().map(func(junction): return junction.kind)
	var arguments := {
		find_route = [Vector3(20, 0, 0), Vector3(100, 0, 80)],
		get_lane_count = [],
		get_switch = [kinds.find("turnout")],
	}
	return Callable(town, method).bindv(arguments[method])


func map_import() -> void:
	var wholes := []
	for count in [19, 60]:
		var path := Maps.grid(count)
		var shown := _add(SplineImporter.load_file(path))
		var yardstick := Timing.yardstick(Towns.meshes(shown))
		var times := [[], []]
		for run in 7:
			shown.free()
			var start := Time.get_ticks_usec()
			shown = _add(SplineImporter.load_file(path))
			shown._update_spline()
			times[0].append((Time.get_ticks_usec() - start) / 1000.0)
			times[1].append_array(Timing.in_turn([yardstick], 1)[0])
		_row("from a file to the meshes of %d junctions" % (count * count), "the yardstick", times)
		wholes.push_front(times[0])
		shown.free()
	_row("importing 3,600 junctions", "361", wholes)


func _add(network: SplineNetwork) -> SplineNetwork:
	# Hidden, so that drawing is not measured.
	network.visible = false
	_tree.root.add_child(network)
	return network


## Makes the last crossing of a street into a tee, and back.
func _mover(network: SplineNetwork) -> Callable:
	var road: MeshSpline = network.get_child(6)
	var ends := [road.points[1], road.points[1] + Vector3.LEFT * 40]
	return func():
		ends.reverse()
		road.set_point_position(1, ends[0])
		network._update_spline()
