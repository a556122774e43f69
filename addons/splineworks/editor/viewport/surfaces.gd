@tool
extends RefCounted
## Finds what a ray meets in the edited scene: colliders, terrains, meshes and CSG, but not the
## spline. Positions are global.

const Bundle := preload("bundle.gd")
const NewerEngine := preload("../newer_engine.gd")
const Pointer := preload("pointer.gd")

## How far above and below a point its ground is looked for.
const GROUND_REACH := 2000.0
## Enough to be clear of a surface that a point lies on.
const CLEARANCE := 0.01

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


## The nearest hit's `position`, the `normal` that faces `from`, and whether that `is_back`, as
## from inside. Empty if there is none.
func cast(from: Vector3, to: Vector3) -> Dictionary:
	var nearest := _cast_at_colliders(from, to)
	# In the editor, a terrain has no collision or mesh that a ray could meet.
	for terrain: Variant in _terrains:
		if is_instance_valid(terrain) and _counts(terrain):
			var hit := SplineTerrain._cast(terrain, from, nearest.get("position", to))
			if not hit.is_empty():
				nearest = {position = hit[0], normal = hit[1]}
	for instance: Variant in _instances:
		if is_instance_valid(instance) and instance is GeometryInstance3D and _counts(instance):
			var hit := _cast_at_instance(instance, from, nearest.get("position", to))
			if not hit.is_empty():
				nearest = hit
	if not nearest.is_empty():
		nearest.is_back = (to - from).dot(nearest.normal) > 0.0
		nearest.normal *= -1.0 if nearest.is_back else 1.0
	return nearest


func cast_from(pointer: Pointer) -> Dictionary:
	return cast(pointer.origin, pointer.origin + pointer.direction * pointer.camera.far)


## The snapped place under the mouse at which the spline rests on a surface, or else is level with
## `anchor`.
func under(pointer: Pointer, anchor: Vector3) -> Vector3:
	var hit := cast_from(pointer)
	if hit.is_empty():
		return pointer.on_plane(anchor)
	return resting(pointer.snap_on(hit.position, hit.normal), hit.normal)


## How far from a surface the centre line must be, for flanges and neighbours to be clear of it.
func stand_off(normal: Vector3) -> float:
	var pipe := _spline as PipeSpline
	if pipe == null:
		return 0.0
	return (pipe._get_outer_radius() + Bundle.reach(pipe, normal)) * pipe.global_basis.y.length()


## Where the centre line is when the spline rests on a place, and is clear of any wall beside it.
func resting(place: Vector3, normal: Vector3) -> Vector3:
	var position := place + normal * stand_off(normal)
	for side in 6 if _spline is PipeSpline else 0:
		var way := Basis.IDENTITY[side >> 1] * (1.0 if side & 1 else -1.0)
		var hit := cast(position, position + way * stand_off(way)) if way.dot(normal) > -0.9 else {}
		if not hit.is_empty() and not hit.is_back:
			var depth: float = (
				stand_off(hit.normal) - (position - (hit.position as Vector3)).dot(hit.normal)
			)
			position += hit.normal * maxf(depth, 0.0)
	return position


## The position moved down on to the ground, or up out of it. Vector3.INF if there is none.
func grounded(position: Vector3) -> Vector3:
	var start := position + Vector3.UP * CLEARANCE
	var sky := start + Vector3.UP * GROUND_REACH
	var below := cast(start, start + Vector3.DOWN * GROUND_REACH)
	var above := cast(start, sky)
	var ground: Dictionary = below if not below.get("is_back", true) else {}
	if above.get("is_back", false):
		var is_nearer: bool = not ground or above.position.y - start.y < start.y - ground.position.y
		ground = above if is_nearer else ground
	if ground.is_empty():
		# A collider cannot be seen from inside.
		ground = cast(sky, start)
	if ground.is_empty():
		return Vector3.INF
	return ground.position + Vector3.UP * stand_off(Vector3.UP) / maxf(absf(ground.normal.y), 0.5)


func _counts(node: Node3D) -> bool:
	var is_own := node == _spline or _spline.is_ancestor_of(node)
	return not is_own and node.is_inside_tree() and node.is_visible_in_tree()


func _cast_at_colliders(from: Vector3, to: Vector3) -> Dictionary:
	# Threaded physics answers only during its own step.
	if ProjectSettings.get_setting("physics/3d/run_on_separate_thread"):
		return {}
	var space := _spline.get_world_3d().direct_space_state
	var query := PhysicsRayQueryParameters3D.create(from, to)
	var hit := space.intersect_ray(query)
	while hit.get("collider") is Node3D and not _counts(hit.collider):
		query.exclude += [hit.rid]
		hit = space.intersect_ray(query)
	return hit


func _cast_at_instance(node: GeometryInstance3D, from: Vector3, to: Vector3) -> Dictionary:
	var mesh := _mesh_of(node)
	if mesh == null or node.global_basis.determinant() == 0.0:
		return {}
	var inverse := node.global_transform.affine_inverse()
	if mesh.get_aabb().grow(0.001).intersects_segment(inverse * from, inverse * to) == null:
		return {}
	var hit := _cast_at_mesh(mesh, inverse * from, inverse * to)
	if not hit.is_empty():
		hit.position = node.to_global(hit.position)
		hit.normal = (inverse.basis.transposed() * (hit.normal as Vector3)).normalized()
	return hit


static func _mesh_of(node: GeometryInstance3D) -> Mesh:
	if node is MeshInstance3D:
		return (node as MeshInstance3D).mesh
	# By name, as a build of the engine may leave CSG out.
	@warning_ignore("unsafe_method_access")
	var meshes: Array = node.get_meshes() if node.is_class("CSGShape3D") else []
	return meshes[1] if not meshes.is_empty() else null


func _cast_at_mesh(mesh: Mesh, from: Vector3, to: Vector3) -> Dictionary:
	if mesh.generate_triangle_mesh() == null:
		return {}
	if mesh not in _faces:
		_faces[mesh] = mesh.get_faces()
		mesh.changed.connect(_forget.bind(mesh), CONNECT_ONE_SHOT)
	var faces := _faces[mesh]
	var first := 3 * NewerEngine.first_face(mesh, faces, from, to)
	if first < 0 or first >= faces.size():
		return {}
	var plane := Plane(faces[first], faces[first + 1], faces[first + 2])
	var position: Variant = plane.intersects_segment(from, to)
	return {position = position, normal = plane.normal} if position != null else {}


func _forget(mesh: Mesh) -> void:
	_faces.erase(mesh)
