@tool
extends RefCounted
## Small pipe pieces, as scenes of engine primitives.

const Splines := preload("res://tests/support/splines.gd")
const RADIUS := 0.5
const ARM := 1.5


## An open tube along Y.
static func tube(length: float, top_radius := RADIUS) -> CylinderMesh:
	var mesh := CylinderMesh.new()
	mesh.height = length
	mesh.top_radius = top_radius
	mesh.bottom_radius = RADIUS
	mesh.radial_segments = 8
	mesh.rings = 0
	mesh.cap_top = false
	mesh.cap_bottom = false
	return mesh


## Arms that leave a ball, away from the scene's origin. With `is_marked`, each has a port marker.
static func joint(ways: Array, is_marked := false) -> PackedScene:
	var root := Node3D.new()
	var middle := Node3D.new()
	middle.position = Vector3(4, 1, -2)
	root.add_child(middle, true)
	var ball := SphereMesh.new()
	ball.radius = 1.1 * RADIUS
	ball.height = 2.2 * RADIUS
	ball.radial_segments = 8
	ball.rings = 4
	middle.add_child(Splines.instance_of(ball), true)
	for way: Vector3 in ways:
		var turn := Basis(Quaternion(Vector3.UP, way))
		middle.add_child(Splines.instance_of(tube(ARM), Transform3D(turn, way * ARM / 2)), true)
		if is_marked and middle.get_child_count() < 5:
			var port := Marker3D.new()
			port.name = "Port"
			port.transform = Transform3D(Basis.looking_at(way), way * ARM)
			middle.add_child(port, true)
	return Splines.packed(root)


## A straight, an elbow, a tee and a reducer.
static func pieces() -> Array[Resource]:
	var elbow := joint([Vector3.RIGHT, Vector3.BACK])
	return [tube(5), elbow, joint([Vector3.RIGHT, Vector3.LEFT, Vector3.BACK]), tube(1.5, 0.3)]


static func kit() -> PipeKit:
	var made := PipeKit.new()
	made.pieces = pieces()
	return made


## The number of a spline's placements of one kind.
static func count(spline: Node, kind: String) -> int:
	return spline.get_placements().filter(func(each): return each.kind == kind).size()
