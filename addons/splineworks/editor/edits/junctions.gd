@tool
extends RefCounted
## Finds and makes the junctions where a pipe's end joins another pipe, its host, or a socket.

const Edits := preload("edits.gd")
const Points := preload("points.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

## The properties that a new branch copies from its host.
const INHERITED: Array[StringName] = [
	&"kit",
	&"material",
	&"radius",
	&"sides",
	&"profile",
	&"wall_thickness",
	&"corner_style",
	&"corner_radius",
	&"uv_mode",
	&"uv_scale",
	&"uv_swap",
	&"uv_region",
]


## The control point or the socket that this end is fixed to, or null.
static func end_node(spline: Node3D, end: int) -> Node3D:
	var pipe := spline as PipeSpline
	if pipe == null or pipe.closed:
		return null
	var named: Node3D = pipe.get(Spline.END_POINTS[end])
	if named != null and named.is_inside_tree():
		return named if named.get_parent() != pipe else null
	var parent := pipe.get_parent()
	return parent if end == Spline.START and _is_pipes_point(parent) else null


## The other pipe's control point that this end is on, or null.
static func host_point(spline: Node3D, end: int) -> Node3D:
	var node := end_node(spline, end)
	return node if _is_pipes_point(node) else null


## The socket that this end is on, or null.
static func socket(spline: Node3D, end: int) -> Node3D:
	var node := end_node(spline, end)
	return null if _is_pipes_point(node) else node


static func is_joined(spline: Node3D, end: int) -> bool:
	return end_node(spline, end) != null


static func has_junction(spline: Node3D) -> bool:
	return is_joined(spline, Spline.START) or is_joined(spline, Spline.END)


## Whether moving `host` would move the spline, through parents or junctions.
static func depends_on(spline: Node3D, host: Node3D) -> bool:
	var found: Array[Node3D] = [spline]
	for each in found:
		if each == host or host.is_ancestor_of(each):
			return true
		for end in Spline.ENDS:
			var point := host_point(each, end)
			if point != null and point.get_parent() not in found:
				found.append(point.get_parent())
	return false


## The position of an end's junction in the spline's space, or Vector3.INF for a free end.
static func position(spline: Node3D, end: int) -> Vector3:
	var point := end_node(spline, end)
	if point == null:
		return Vector3.INF
	if Spline.length(spline) == 0.0 or not _is_pipes_point(point):
		return spline.to_local(point.global_position)
	# On a bundle, the junction is beside the host's point.
	return Spline.sample(spline, Spline.end_distance(spline, end)).origin


## The start junction, the spline's own points, then the end junction. A free end is Vector3.INF.
static func positions_with_ends(spline: Node3D) -> PackedVector3Array:
	var positions := PackedVector3Array([position(spline, Spline.START)]) + Spline.positions(spline)
	positions.append(position(spline, Spline.END))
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


## Joins a pipe's end to a host's point or a socket, which replaces its own point at that end.
static func attach(step: Step, pipe: PipeSpline, end: int, point: Node3D) -> void:
	var own := Spline.end_index(pipe, end)
	if Spline.uses_array(pipe) or not Points.is_in_use(Spline.nodes(pipe)[own]):
		Edits.remove(step, pipe, [own])
	if end == Spline.END or not _is_pipes_point(point):
		pipe.set(Spline.END_POINTS[end], point)
		return
	var name := pipe.name
	pipe.reparent(point)
	# If the name is taken, reparent() makes one like "@Node3D@12". Setting it adds a number.
	pipe.name = name


static func _is_pipes_point(node: Node) -> bool:
	var host := node.get_parent() as PipeSpline if node is Node3D else null
	return host != null and node in Spline.nodes(host)
