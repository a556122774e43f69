@tool
extends RefCounted
## Finds what a ray meets in the edited scene: colliders, meshes and CSG, but not the spline.

const Pointer := preload("pointer.gd")

var _spline: Node3D
var _instances: Array[Node]


func _init(spline: Node3D) -> void:
	_spline = spline
	var root := EditorInterface.get_edited_scene_root()
	_instances = root.find_children("*", "GeometryInstance3D", true, false)
	_instances.append(root)


## The nearest hit's `position` and the `normal` that faces `from`. Empty if there is none.
func cast(from: Vector3, to: Vector3) -> Dictionary:
	var nearest := _cast_at_colliders(from, to)
	for instance: Variant in _instances:
		if is_instance_valid(instance) and instance is GeometryInstance3D and _counts(instance):
			var hit := _cast_at_instance(instance, from, nearest.get("position", to))
			if not hit.is_empty():
				nearest = hit
	if not nearest.is_empty() and nearest.normal.dot(to - from) > 0.0:
		nearest.normal = -nearest.normal
	return nearest


## The snapped place under the mouse: `stand_off` from a surface, or else level with `anchor`.
func under(pointer: Pointer, anchor: Vector3, stand_off := 0.0) -> Vector3:
	var hit := cast(pointer.origin, pointer.origin + pointer.direction * pointer.camera.far)
	if hit.is_empty():
		return pointer.on_plane(anchor)
	return pointer.snap_on(hit.position, hit.normal) + hit.normal * stand_off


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


static func _cast_at_instance(node: GeometryInstance3D, from: Vector3, to: Vector3) -> Dictionary:
	var mesh := _mesh_of(node)
	if mesh == null or node.global_basis.determinant() == 0.0:
		return {}
	var inverse := node.global_transform.affine_inverse()
	if not mesh.get_aabb().grow(0.001).intersects_segment(inverse * from, inverse * to):
		return {}
	var hit := _cast_at_mesh(mesh, inverse * from, inverse * to)
	if not hit.is_empty():
		hit.position = node.to_global(hit.position)
		hit.normal = (inverse.basis.transposed() * hit.normal).normalized()
	return hit


static func _mesh_of(node: GeometryInstance3D) -> Mesh:
	if node is MeshInstance3D:
		return node.mesh
	# By name, as a build of the engine may leave CSG out.
	if node.is_class("CSGShape3D") and node.is_root_shape() and not node.get_meshes().is_empty():
		return node.get_meshes()[1]
	return null


static func _cast_at_mesh(mesh: Mesh, from: Vector3, to: Vector3) -> Dictionary:
	var triangles := mesh.generate_triangle_mesh()
	if triangles == null:
		return {}
	if triangles.has_method(&"intersect_segment"):
		return triangles.call(&"intersect_segment", from, to)
	# Godot 4.4 keeps that search to itself.
	var faces := mesh.get_faces()
	var nearest := {}
	for first in range(0, faces.size(), 3):
		var a := faces[first]
		var b := faces[first + 1]
		var c := faces[first + 2]
		var hit: Variant = Geometry3D.segment_intersects_triangle(from, to, a, b, c)
		if hit != null:
			to = hit
			nearest = {position = hit, normal = Plane(a, b, c).normal}
	return nearest
