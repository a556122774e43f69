extends "res://tests/bench/table.gd"
## What shaping the ground costs, with the engine's own upload.

const Lands := preload("res://tests/support/lands.gd")


func stamp() -> void:
	var wholes := []
	for size in [[1025, 2], [3073, 20]]:
		var level := Node3D.new()
		var body := Lands.body(size[0])
		var keeper := Lands.keeper(body.get_child(0))
		var road := Lands.road(_spiral(size[1] * 1000.0))
		keeper.auto_update = false
		for node in [body, keeper, road]:
			level.add_child(node)
		_tree.root.add_child(level)
		var heights: PackedFloat32Array = keeper.target.shape.map_data
		var times := [[], [], []]
		var uploads := []
		for run in 21:
			keeper.restore()
			times[0].append(_applying(keeper))
			times[1].append_array(Timing.in_turn([_copy.bind(heights)], 1)[0])
			var middle := road.get_point_count() >> 1
			var by := Vector3(2, 1, 2) * (1 if run % 2 else -1)
			road.set_point_position(middle, road.get_point_position(middle) + by)
			road._update_spline()
			var uploaded := keeper._get_upload_usec()
			times[2].append(_applying(keeper))
			uploads.append((keeper._get_upload_usec() - uploaded) / 1000.0)
		_row("stamping %d km on %d squared" % [size[1], size[0]], "copying the map", times)
		_row("moving one point", "the whole stamp", [times[2], times[0]])
		# Patches are uploaded as they are written, and not timed apart.
		if size[0] == 1025:
			_row("the engine's upload", "moving one point", [uploads, times[2]])
		wholes.push_front(times[0])
		level.free()
	_row("stamping 20 km", "2 km", wholes)


## A duplicate shares its memory until it is written to.
func _copy(heights: PackedFloat32Array) -> void:
	heights.duplicate().set(0, 0.0)


func _applying(keeper: SplineTerrain) -> float:
	var start := Time.get_ticks_usec()
	keeper.apply()
	return (Time.get_ticks_usec() - start) / 1000.0


## Points 20 m apart, on turns 150 m apart.
func _spiral(length: float) -> Array:
	var points := []
	var angle := TAU
	for point in int(length / 20) + 1:
		var radius := angle * 150 / TAU
		points.append(Vector3(radius * cos(angle), 0, radius * sin(angle)))
		angle += 20 / radius
	return points
