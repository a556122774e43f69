@tool
extends RefCounted
## Casts rays at the edited scene's colliders, terrains, meshes and CSG, ignoring one spline.
##
## Positions are global.

const Bundle := preload("bundle.gd")
const NewerEngine := preload("../newer_engine.gd")
const Pointer := preload("pointer.gd")

## How many metres above and below a point its ground is looked for.
const GROUND_REACH := 2000.0
## In metres. A ray starts this far above a point, to be clear of a surface that the point lies on.
const CLEARANCE := 0.01
## In metres. Gives the bounding box of a flat mesh some thickness.
const BOUNDS_MARGIN := 0.001
## A direction whose cosine with a surface's normal is below this points into that surface.
const INTO_SURFACE_COSINE := -0.9
## Limits how far a pipe is lifted on steep ground: slopes count as 60 degrees at most.
const MIN_SLOPE_COSINE := 0.5
## Along each side of the box in which a terrain is made into triangles.
const TERRAIN_CELLS := 64
const CELL_CORNERS: Array[Vector2i] = [
	Vector2i.ZERO, Vector2i.RIGHT, Vector2i.DOWN, Vector2i.RIGHT, Vector2i.ONE, Vector2i.DOWN
]
const AXIS_DIRECTIONS: PackedVector3Array = [
	Vector3.LEFT, Vector3.RIGHT, Vector3.DOWN, Vector3.UP, Vector3.FORWARD, Vector3.BACK
]

var _spline: Node3D
var _instances: Array[Node]
var _terrains: Array[Node]
var _faces: Dictionary[Mesh, PackedVector3Array] = {}


func _init(spline: Node3D) -> void:
	_spline = spline
	var root := EditorInterface.get_edited_scene_root()
	_instances = root.find_children("*", "GeometryInstance3D", true, false)
	_instances.append(root)
	_terrains = root.find_children("*", "Node3D", true, false) + ([root] as Array[Node])
	_terrains = _terrains.filter(SplineTerrain._is_terrain)


## The nearest hit on a segment, or null.
func cast(from: Vector3, to: Vector3) -> Hit:
	var nearest := _cast_at_colliders(from, to)
	# In the editor, a terrain has no collision or mesh that a ray could meet.
	for terrain: Variant in _terrains:
		if is_instance_valid(terrain) and _can_be_hit(terrain):
			var hit := _cast_at_terrain(terrain, from, nearest.position if nearest else to)
			if hit != null:
				nearest = hit
	for instance: Variant in _instances:
		if is_instance_valid(instance) and instance is GeometryInstance3D and _can_be_hit(instance):
			var hit := _cast_at_instance(instance, from, nearest.position if nearest else to)
			if hit != null:
				nearest = hit
	if nearest != null and (to - from).dot(nearest.normal) > 0.0:
		nearest.is_back_face = true
		nearest.normal = -nearest.normal
	return nearest


func cast_from(pointer: Pointer) -> Hit:
	return cast(pointer.origin, pointer.origin + pointer.direction * pointer.camera.far)


## The snapped place under the mouse at which the spline rests on a surface, or else is level with
## `anchor`.
func under(pointer: Pointer, anchor: Vector3) -> Vector3:
	var hit := cast_from(pointer)
	if hit == null:
		return pointer.on_plane(anchor)
	return resting(pointer.snap_on(hit.position, hit.normal), hit.normal)


## How far from a surface the centre line must be, for flanges and neighbours to be clear of it.
func surface_offset(normal: Vector3) -> float:
	var pipe := _spline as PipeSpline
	if pipe == null:
		return 0.0
	return (
		maxf(
			pipe._get_outer_radius() + Bundle.extent_towards(pipe, normal),
			pipe._get_pole_height() if normal.y >= MIN_SLOPE_COSINE else 0.0
		)
		* pipe.global_basis.y.length()
	)


## Where the centre line is when the spline rests on a surface, and is clear of any wall beside it.
func resting(place: Vector3, normal: Vector3) -> Vector3:
	var position := place + normal * surface_offset(normal)
	if _spline is not PipeSpline:
		return position
	if (_spline as PipeSpline)._get_pole_height() > 0.0 and normal.y >= MIN_SLOPE_COSINE:
		return place + Vector3.UP * surface_offset(normal)
	for direction in AXIS_DIRECTIONS:
		if direction.dot(normal) <= INTO_SURFACE_COSINE:
			continue
		var hit := cast(position, position + direction * surface_offset(direction))
		if hit != null and not hit.is_back_face:
			var depth := surface_offset(hit.normal) - (position - hit.position).dot(hit.normal)
			position += hit.normal * maxf(depth, 0.0)
	return position


## The position moved down on to the ground, or up out of it. Vector3.INF if there is none.
func grounded(position: Vector3) -> Vector3:
	var start := position + Vector3.UP * CLEARANCE
	var sky := start + Vector3.UP * GROUND_REACH
	var below := cast(start, start + Vector3.DOWN * GROUND_REACH)
	var above := cast(start, sky)
	var ground: Hit = null
	if below != null and not below.is_back_face:
		ground = below
	# A back face overhead means that the position is under the ground.
	if above != null and above.is_back_face:
		if ground == null or above.position.y - start.y < start.y - ground.position.y:
			ground = above
	if ground == null:
		# A collider cannot be seen from inside.
		ground = cast(sky, start)
	if ground == null:
		return Vector3.INF
	var slope_cosine := maxf(absf(ground.normal.y), MIN_SLOPE_COSINE)
	return ground.position + Vector3.UP * surface_offset(Vector3.UP) / slope_cosine


## The triangles of the meshes that reach into a box, and of the terrains in it.
func faces_in(box: AABB) -> PackedVector3Array:
	var faces := PackedVector3Array()
	for node in _instances:
		var instance := node as GeometryInstance3D
		var mesh := _mesh_of(instance) if instance != null and _can_be_hit(instance) else null
		if (
			mesh != null
			and box.intersects((instance.global_transform * mesh.get_aabb()).grow(CLEARANCE))
		):
			faces.append_array(instance.global_transform * mesh.get_faces())
	for terrain: Node3D in _terrains.filter(_can_be_hit):
		faces.append_array(_faces_of_terrain(terrain, box))
	return faces


static func _faces_of_terrain(terrain: Node3D, box: AABB) -> PackedVector3Array:
	var corners: Dictionary[Vector2i, Vector3] = {}
	for row in TERRAIN_CELLS + 1:
		for column in TERRAIN_CELLS + 1:
			var foot := box.position + box.size * Vector3(column, 0, row) / TERRAIN_CELLS
			var reach := Vector3.UP * GROUND_REACH
			var hit := _cast_at_terrain(terrain, foot + reach, foot - reach)
			if hit != null:
				corners[Vector2i(column, row)] = hit.position
	var faces := PackedVector3Array()
	for cell in corners:
		if corners.has_all([cell + Vector2i.RIGHT, cell + Vector2i.DOWN, cell + Vector2i.ONE]):
			for corner in CELL_CORNERS:
				faces.append(corners[cell + corner])
	return faces


func _can_be_hit(node: Node3D) -> bool:
	var is_own := node == _spline or _spline.is_ancestor_of(node)
	return not is_own and node.is_inside_tree() and node.is_visible_in_tree()


func _cast_at_colliders(from: Vector3, to: Vector3) -> Hit:
	# Threaded physics answers only during its own step.
	if ProjectSettings.get_setting("physics/3d/run_on_separate_thread"):
		return null
	var space := _spline.get_world_3d().direct_space_state
	var query := PhysicsRayQueryParameters3D.create(from, to)
	var hit := space.intersect_ray(query)
	while hit.get("collider") is Node3D and not _can_be_hit(hit.collider):
		query.exclude += [hit.rid]
		hit = space.intersect_ray(query)
	return null if hit.is_empty() else Hit.new(hit.position, hit.normal)


static func _cast_at_terrain(terrain: Node3D, from: Vector3, to: Vector3) -> Hit:
	var position_and_normal := SplineTerrain._cast(terrain, from, to)
	if position_and_normal.is_empty():
		return null
	return Hit.new(position_and_normal[0], position_and_normal[1])


func _cast_at_instance(node: GeometryInstance3D, from: Vector3, to: Vector3) -> Hit:
	var mesh := _mesh_of(node)
	if mesh == null or node.global_basis.determinant() == 0.0:
		return null
	var inverse := node.global_transform.affine_inverse()
	if mesh.get_aabb().grow(BOUNDS_MARGIN).intersects_segment(inverse * from, inverse * to) == null:
		return null
	var hit := _cast_at_mesh(mesh, inverse * from, inverse * to)
	if hit != null:
		hit.position = node.to_global(hit.position)
		hit.normal = (inverse.basis.transposed() * hit.normal).normalized()
	return hit


static func _mesh_of(node: GeometryInstance3D) -> Mesh:
	if node is MeshInstance3D:
		return (node as MeshInstance3D).mesh
	# By name, as a build of the engine may leave CSG out.
	@warning_ignore("unsafe_method_access")
	var meshes: Array = node.get_meshes() if node.is_class("CSGShape3D") else []
	# A CSG root gives its transform and then its mesh. Other CSG nodes give nothing.
	return meshes[1] if not meshes.is_empty() else null


func _cast_at_mesh(mesh: Mesh, from: Vector3, to: Vector3) -> Hit:
	if mesh.generate_triangle_mesh() == null:
		return null
	if mesh not in _faces:
		_faces[mesh] = mesh.get_faces()
		mesh.changed.connect(_forget.bind(mesh), CONNECT_ONE_SHOT)
	var faces := _faces[mesh]
	var first := 3 * NewerEngine.first_face(mesh, faces, from, to)
	if first < 0 or first >= faces.size():
		return null
	var plane := Plane(faces[first], faces[first + 1], faces[first + 2])
	var position: Variant = plane.intersects_segment(from, to)
	return Hit.new(position, plane.normal) if position != null else null


func _forget(mesh: Mesh) -> void:
	_faces.erase(mesh)


class Hit:
	var position: Vector3
	## In a result of cast(), this always faces the start of the ray.
	var normal: Vector3
	## Whether the ray met the surface from behind, as from inside a solid.
	var is_back_face := false

	func _init(hit_position: Vector3, hit_normal: Vector3) -> void:
		position = hit_position
		normal = hit_normal
