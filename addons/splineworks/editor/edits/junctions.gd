@tool
extends RefCounted
## Where a pipe joins others. An `end` is 0 for its start and 1 for its end.

const Edits := preload("edits.gd")
const Points := preload("points.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

const INHERITED: Array[StringName] = [
	&"kit", &"material", &"radius", &"sides", &"corner_style", &"corner_radius"
]


## The other pipe's control point that this end is on, or null.
static func host_point(spline: Node3D, end: int) -> Node3D:
	var pipe := spline as PipeSpline
	if pipe == null or pipe.closed:
		return null
	var point := (pipe.get_parent() if end == 0 else pipe.end_point) as Node3D
	var host := point.get_parent() as PipeSpline if point != null else null
	return point if host != null and host != pipe and point in Spline.nodes(host) else null


static func is_joined(spline: Node3D, end: int) -> bool:
	return host_point(spline, end) != null


static func has_joint(spline: Node3D) -> bool:
	return is_joined(spline, 0) or is_joined(spline, 1)


## Whether a spline's place follows from that of `host`.
static func depends_on(spline: Node3D, host: Node3D) -> bool:
	var found: Array[Node3D] = [spline]
	for each in found:
		if each == host or host.is_ancestor_of(each):
			return true
		for end in 2:
			var point := host_point(each, end)
			if point != null and point.get_parent() not in found:
				found.append(point.get_parent())
	return false


## In the spline's space, or Vector3.INF for a free end.
static func position(spline: Node3D, end: int) -> Vector3:
	var point := host_point(spline, end)
	if point == null:
		return Vector3.INF
	var length := Spline.length(spline)
	if length == 0.0:
		return spline.to_local(point.global_position)
	# On a rounded corner or a bundle, the junction is beside the host's point.
	return Spline.sample(spline, length * end).origin


## The spline's own points, and before and after them its junctions, or Vector3.INF for none.
static func course(spline: Node3D) -> PackedVector3Array:
	var positions := PackedVector3Array([position(spline, 0)]) + Spline.positions(spline)
	positions.append(position(spline, 1))
	return positions


## The node for a junction: the host's point `index`, or with -1 a new one at a distance along it.
static func point_for(step: Step, host: PipeSpline, index: int, distance: float) -> Node3D:
	step.include(host)
	if Spline.uses_array(host):
		Spline.make_nodes(host)
	if index < 0:
		index = Points.index_at(host, distance)
		Edits.insert(step, host, index, host.sample(distance).origin)
	return Spline.nodes(host)[index]


## A pipe that looks like its host, and has no points until it is drawn.
static func add_branch(point: Node3D) -> PipeSpline:
	var branch := PipeSpline.new()
	branch.name = "Branch"
	for property in INHERITED:
		branch.set(property, point.get_parent().get(property))
	point.add_child(branch, true)
	branch.owner = EditorInterface.get_edited_scene_root()
	return branch


## The junction takes the place of the pipe's own point at that end.
static func attach(step: Step, pipe: PipeSpline, end: int, point: Node3D) -> void:
	var own := end * (Spline.count(pipe) - 1)
	if Spline.uses_array(pipe) or not Points.is_in_use(Spline.nodes(pipe)[own]):
		Edits.remove(step, pipe, [own])
	if end == 1:
		pipe.end_point = point
		return
	var name := pipe.name
	pipe.reparent(point)
	# The engine gives a node whose name is taken one that is not fit to be seen.
	pipe.name = name
