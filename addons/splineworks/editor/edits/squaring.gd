@tool
extends RefCounted
## Keeps a pipe's legs along its axes when some of its points move.
##
## A leg takes up the part of a move that runs along it, and passes the rest on to its far end.
## Positions are in the pipe's space, and are padded as by `Junctions.positions_with_ends`.

## In metres: a leg is along an axis if it strays by less.
const TOLERANCE := 0.002


## The part of a move that the points can make, without pulling on a junction or a socket.
static func free_part(
	padded: PackedVector3Array, moved: PackedInt32Array, delta: Vector3
) -> Vector3:
	var pulled := _spread(padded, moved, delta)
	for end: int in [0, padded.size() - 1]:
		if end not in moved and end in pulled:
			for axis in 3:
				if pulled[end][axis] != 0.0:
					delta[axis] = 0.0
	return delta


## The new positions of the pipe's own points that go along with a move, by their unpadded indices.
static func followers(
	padded: PackedVector3Array, moved: PackedInt32Array, delta: Vector3
) -> Dictionary[int, Vector3]:
	var places: Dictionary[int, Vector3] = {}
	var pulled := _spread(padded, moved, delta)
	for index in pulled:
		if index > 0 and index < padded.size() - 1:
			places[index - 1] = padded[index] + pulled[index]
	return places


## The corners that make a skewed leg square, and keep it along `axis` at both ends. An offset that
## is shorter than `min_leg` gets none.
static func dogleg(from: Vector3, to: Vector3, axis: int, min_leg: float) -> PackedVector3Array:
	var corner := from
	corner[axis] = (from[axis] + to[axis]) / 2.0
	var corners: PackedVector3Array = [corner]
	for other in 3:
		if other != axis and absf(to[other] - from[other]) > min_leg:
			corner[other] = to[other]
			corners.append(corner)
	return corners if corners.size() > 1 else PackedVector3Array()


## The axis that a leg runs along, or -1.
static func axis_of(leg: Vector3) -> int:
	var axis := leg.abs().max_axis_index()
	leg[axis] = 0.0
	return axis if leg.length() < TOLERANCE else -1


## How far each other point is pulled. Those that stay are not listed.
static func _spread(
	padded: PackedVector3Array, moved: PackedInt32Array, delta: Vector3
) -> Dictionary[int, Vector3]:
	var pulled: Dictionary[int, Vector3] = {}
	for start in moved:
		for way: int in [-1, 1]:
			var carried := delta
			var index := start + way
			while index >= 0 and index < padded.size() and index not in moved:
				var axis := axis_of(padded[index] - padded[index - way])
				if axis < 0 or not padded[index].is_finite():
					break
				carried[axis] = 0.0
				if carried == Vector3.ZERO:
					break
				# Between two moved points, each may pull along other axes.
				var known: Vector3 = pulled.get(index, Vector3.ZERO)
				pulled[index] = delta * (known + carried).sign().abs()
				index += way
	return pulled
