@tool
extends StaticBody3D
## Rolling ground with collision, centred on this node. Splines can find it by physics, or by
## get_height() as their terrain_node. It may be moved, but not tilted or scaled.

const GRASS: Material = preload("res://common/materials/hills.tres")

## The length of each side.
@export_range(10.0, 1000.0, 1.0, "suffix:m") var size: float = 200.0:
	set(value):
		size = value
		_changed()
## The number of cells along each side.
@export_range(2, 400) var cells: int = 100:
	set(value):
		cells = value
		_changed()
## About how far the hills rise above this node, and the dips fall below it.
@export_range(0.0, 50.0, 0.1, "suffix:m") var height: float = 6.0:
	set(value):
		height = value
		_changed()
## About how far it is from one hilltop to the next.
@export_range(5.0, 500.0, 1.0, "suffix:m") var wavelength: float = 80.0:
	set(value):
		wavelength = value
		_changed()
## The depth of a valley that starts near the middle and winds away along +Z.
@export_range(0.0, 50.0, 0.1, "suffix:m") var valley_depth: float = 0.0:
	set(value):
		valley_depth = value
		_changed()
@export_range(1.0, 200.0, 1.0, "suffix:m") var valley_width: float = 40.0:
	set(value):
		valley_width = value
		_changed()

var _surface: MeshInstance3D = MeshInstance3D.new()
var _collider: CollisionShape3D = CollisionShape3D.new()


func _init() -> void:
	_surface.material_override = GRASS
	add_child(_surface, false, INTERNAL_MODE_BACK)
	add_child(_collider, false, INTERNAL_MODE_BACK)


func _ready() -> void:
	_build()


## The global height of the ground at a global position, or NaN beyond its edge.
func get_height(at: Vector3) -> float:
	var local: Vector3 = to_local(at)
	if maxf(absf(local.x), absf(local.z)) > size / 2.0:
		return NAN
	return global_position.y + _height_at(local.x, local.z)


func _height_at(x: float, z: float) -> float:
	var u: float = TAU * x / wavelength
	var v: float = TAU * z / wavelength
	var swell: float = 0.6 * sin(0.8 * u + 0.6 * sin(0.7 * v) + 0.5) * cos(0.9 * v - 0.4)
	swell += 0.3 * sin(0.5 * u - 0.6 * v + 2.0) + 0.1 * sin(1.7 * u + 1.3 * v)
	var off_valley: float = absf(x - 0.25 * valley_width * sin(z / valley_width))
	var valley: float = 1.0 - smoothstep(0.0, valley_width / 2.0, off_valley)
	valley *= smoothstep(-0.5 * valley_width, 0.7 * valley_width, z)
	return lerpf(height * swell, -valley_depth, valley) if valley_depth > 0.0 else height * swell


func _changed() -> void:
	if is_node_ready():
		_build()


func _build() -> void:
	var plane: PlaneMesh = PlaneMesh.new()
	plane.size = Vector2(size, size)
	plane.subdivide_width = cells - 1
	plane.subdivide_depth = cells - 1
	var arrays: Array = plane.get_mesh_arrays()
	var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL]
	for index: int in vertices.size():
		var at: Vector3 = vertices[index]
		at.y = _height_at(at.x, at.z)
		vertices[index] = at
		var fall_x: float = at.y - _height_at(at.x + 0.1, at.z)
		var fall_z: float = at.y - _height_at(at.x, at.z + 0.1)
		normals[index] = Vector3(fall_x, 0.1, fall_z).normalized()
	arrays[Mesh.ARRAY_VERTEX] = vertices
	arrays[Mesh.ARRAY_NORMAL] = normals
	arrays[Mesh.ARRAY_TANGENT] = null
	var mesh: ArrayMesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	_surface.mesh = mesh
	_collider.shape = mesh.create_trimesh_shape()
