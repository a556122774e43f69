@tool
extends RefCounted
## Reads where a pipe joins others. An `end` is 0 for its start and 1 for its end.

const Points := preload("points.gd")


## The other pipe's control point that this end is on, or null.
static func host_point(spline: Node3D, end: int) -> Node3D:
	if spline is not PipeSpline or spline.closed:
		return null
	var point := (spline.get_parent() if end == 0 else spline.end_point) as Node3D
	var host := point.get_parent() as PipeSpline if point != null else null
	return point if host != null and host != spline and point in Points.nodes(host) else null


static func is_joined(spline: Node3D, end: int) -> bool:
	return host_point(spline, end) != null


## In the spline's space, or Vector3.INF for a free end.
static func position(spline: Node3D, end: int) -> Vector3:
	var point := host_point(spline, end)
	if point == null:
		return Vector3.INF
	var length: float = spline.get_length()
	if length == 0.0:
		return spline.to_local(point.global_position)
	# On a rounded corner or a bundle, the junction is beside the host's point.
	return spline.sample(length * end).origin


## The spline's own points, and before and after them its junctions, or Vector3.INF for none.
static func course(spline: Node3D) -> PackedVector3Array:
	var positions := PackedVector3Array([position(spline, 0)]) + Points.positions(spline)
	positions.append(position(spline, 1))
	return positions


## The pipes whose `end_point` is this node or one beneath it.
static func pipes_ending_in(node: Node) -> Array[Node]:
	var root := EditorInterface.get_edited_scene_root()
	if root == null:
		return []
	var pipes := root.find_children("*", "PipeSpline", true, false)
	if root is PipeSpline:
		pipes.append(root)
	return pipes.filter(
		func(pipe: PipeSpline) -> bool:
			var point := pipe.end_point
			return point != null and (point == node or node.is_ancestor_of(point))
	)
