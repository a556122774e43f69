@tool
extends RefCounted
## Makes the MeshSpline that matches a CSGPolygon3D in path mode.

const SHARED_PROPERTIES: Array[String] = [
	"visible", "top_level", "process_mode", "layers", "collision_layer", "collision_mask"
]
## A smoothing angle at which every corner of a profile is smooth.
const ALL_SMOOTH_DEGREES := 180.0


## Why the node cannot be converted. Empty if it can.
static func why_cannot_convert(csg: CSGPolygon3D) -> String:
	var path := _path_of(csg)
	if csg.mode != CSGPolygon3D.MODE_PATH:
		return "Only a polygon in Path mode can become a spline."
	if path == null or path.curve == null or path.curve.point_count < 2:
		return "Path Node must be a Path3D with at least two points."
	if csg.get_parent() is CSGShape3D or csg.get_children().any(_is_csg):
		return "This shape is combined with other CSG shapes, which a spline cannot be."
	if csg.owner == null:
		return "The spline goes beside this node, so it cannot be the scene's root."
	return ""


## A warning about what will look different after the conversion. Empty if nothing will.
static func conversion_warning(csg: CSGPolygon3D) -> String:
	if csg.path_rotation == CSGPolygon3D.PATH_ROTATION_POLYGON:
		return "A spline always turns its profile to face along the path."
	return ""


## The spline, outside the tree, placed to be the polygon's sibling.
static func spline_for(csg: CSGPolygon3D) -> MeshSpline:
	var spline := MeshSpline.new()
	spline.name = "%sSpline" % csg.name
	spline.style = SplineStyle.new()
	spline.style.layers = [_sweep_for(csg)]
	spline.collision_enabled = csg.use_collision
	if _follows_tilt(csg):
		spline.frame_mode = MeshSpline.FRAME_TRANSPORT
	for property in SHARED_PROPERTIES + _drawing_properties(csg):
		spline.set(property, csg.get(property))

	# Unless path_local is set, CSG applies the path's global transform on top of its own.
	var path := _path_of(csg)
	var placement := Transform3D.IDENTITY if csg.path_local else path.global_transform
	var curve := _curve_for(csg)
	spline.transform = csg.transform * placement
	var lies_on_path := (csg.global_transform * placement).is_equal_approx(path.global_transform)
	# A path under the polygon would be deleted along with it.
	if curve != path.curve or not lies_on_path or csg.is_ancestor_of(path):
		path = Path3D.new()
		path.name = "Path"
		path.curve = curve
		spline.add_child(path)
	spline.source_path = path
	return spline


static func _sweep_for(csg: CSGPolygon3D) -> SplineSweep:
	var sweep := SplineSweep.new()
	sweep.profile = SplineProfile.new()
	sweep.profile.polygon = csg.polygon
	sweep.material = csg.material
	sweep.flip_faces = csg.flip_faces
	sweep.flat_shading = not csg.smooth_faces
	if csg.smooth_faces:
		sweep.profile.smooth_degrees = ALL_SMOOTH_DEGREES
	return sweep


## The path's own curve if it needs no change, so that the two stay linked, or else an altered copy.
static func _curve_for(csg: CSGPolygon3D) -> Curve3D:
	var original := _path_of(csg).curve
	var curve: Curve3D = original.duplicate()
	var is_altered := csg.path_joined and not curve.closed
	if not _follows_tilt(csg):
		for index in curve.point_count:
			is_altered = is_altered or curve.get_point_tilt(index) != 0.0
			curve.set_point_tilt(index, 0.0)
	if csg.path_joined and not curve.closed:
		_close(curve)
	return curve if is_altered else original


## Closes the curve as CSG does: with a straight piece, unless the ends already meet. A last point
## whose tilt differs from the first's is kept, for the segment that leads to it.
static func _close(curve: Curve3D) -> void:
	var last := curve.point_count - 1
	var meets := curve.get_point_position(last).is_equal_approx(curve.get_point_position(0))
	if last > 1 and meets and is_equal_approx(curve.get_point_tilt(last), curve.get_point_tilt(0)):
		curve.set_point_in(0, curve.get_point_in(last))
		curve.remove_point(last)
	else:
		curve.set_point_in(0, Vector3.ZERO)
		curve.set_point_out(last, Vector3.ZERO)
	curve.closed = true


static func _drawing_properties(csg: CSGPolygon3D) -> Array[String]:
	var names: Array[String] = []
	for property in ClassDB.class_get_property_list("GeometryInstance3D", true):
		if property.usage & PROPERTY_USAGE_STORAGE:
			names.append(property.name)
	for property in csg.get_property_list():
		var is_uniform: bool = str(property.name).begins_with("instance_shader_parameters/")
		if is_uniform and property.usage & PROPERTY_USAGE_STORAGE:
			names.append(property.name)
	return names


static func _follows_tilt(csg: CSGPolygon3D) -> bool:
	var follows := csg.path_rotation == CSGPolygon3D.PATH_ROTATION_PATH_FOLLOW
	return follows and _path_of(csg).curve.up_vector_enabled


static func _path_of(csg: CSGPolygon3D) -> Path3D:
	return csg.get_node_or_null(csg.path_node) as Path3D


static func _is_csg(node: Node) -> bool:
	return node is CSGShape3D
