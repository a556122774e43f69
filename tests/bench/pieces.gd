extends "res://tests/bench/table.gd"
## Measuring an artist's piece.

const Kits := preload("res://tests/support/kits.gd")


## Each run has a new model, which no cache knows. The time includes reading it from the engine.
func measuring() -> void:
	var times := [[], [], []]
	for run in 15:
		for index in 2:
			var kit := PipeKit.new()
			kit.pieces = [_tube(5000 * [1, 10][index], run)]
			times[index].append(_time(kit.get_pieces))
			if index == 0:
				times[2].append(_time(kit.get_pieces))
	_row("Measuring a piece of 50,000 triangles", "5,000", [times[1], times[0]])
	_row("Asking again for one of 5,000", "The first time", [times[2], times[0]])


func _tube(triangles: int, variant: int) -> Mesh:
	var tube := Kits.tube(5 + variant)
	tube.radial_segments = 50
	tube.rings = triangles / 100 - 1
	tube.get_rid()
	return tube


func _time(work: Callable) -> float:
	var start := Time.get_ticks_usec()
	work.call()
	return (Time.get_ticks_usec() - start) / 1000.0
