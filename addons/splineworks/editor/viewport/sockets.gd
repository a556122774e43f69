@tool
extends RefCounted
## Finds the socket that the mouse points at: any `Marker3D` that is not a control point.

const OverlayPainter := preload("overlay_painter.gd")
const Pointer := preload("pointer.gd")
const Spline := preload("../spline.gd")
const Surfaces := preload("surfaces.gd")

## A socket is picked from this many picking radii away.
const PICK_RADII := 2.0
## In metres. A socket that is sunk this far into its machine can still be picked.
const MAX_SUNK := 0.3

var _markers: Array[Node] = []


## Lists the sockets, so make a new instance after the scene changes. Only a pipe has any.
func _init(spline: Node3D) -> void:
	if spline is not PipeSpline:
		return
	var is_socket := func(marker: Node3D) -> bool:
		if marker is SplinePoint or marker is PipeOutlet or spline.is_ancestor_of(marker):
			return false
		return Spline.of(marker) == null and marker.is_visible_in_tree()
	var root := EditorInterface.get_edited_scene_root()
	_markers = root.find_children("*", "Marker3D").filter(is_socket)


## The direction in which a pipe leaves a socket.
static func outward(socket: Node3D) -> Vector3:
	return -socket.global_basis.z.normalized()


## The nearest to the mouse, or null if there is none or a surface hides it.
func under(pointer: Pointer, surfaces: Surfaces) -> Node3D:
	var best: Node3D = null
	var min_distance := Pointer.pick_radius() * PICK_RADII
	for marker: Node3D in ([] + _markers).filter(is_instance_valid):
		var pixels := pointer.pixels_to(marker.global_position) if marker.is_inside_tree() else INF
		if pixels < min_distance:
			var hit := surfaces.cast(pointer.origin, marker.global_position)
			if hit == null or hit.position.distance_to(marker.global_position) < MAX_SUNK:
				min_distance = pixels
				best = marker
	return best


static func draw(painter: OverlayPainter, socket: Node3D) -> void:
	painter.ring(painter.project(socket.global_position), OverlayPainter.KNOB)
	painter.label(painter.project(socket.global_position), "Fix to " + socket.name)
