@tool
extends RefCounted
## Measures meshes as the engine holds them, and lists what is wrong with them.

## Normals and tangents are stored in 16 bits a component.
const UNIT_TOLERANCE := 1e-3
## A triangle is collapsed when its height is less than this part of its longest edge.
const THINNEST := 1e-7
## Vertices this close are one vertex.
const WELD := 1e-5
## The side of the grid cells in which such vertices are looked for.
const CELL := 0.01

## The first example of each kind of fault, by kind.
var faults := {}
var volume := 0.0
var area := 0.0
var triangles := 0
var aabb := AABB()

var _surface_name := ""
var _welded := PackedVector3Array()
var _weld_ids := {}
var _cells := {}
## For each pair of welded vertices, the edges one way less the edges back.
var _edge_balance := {}


func _init(meshes: Array, watertight: bool) -> void:
	for index in meshes.size():
		var mesh := meshes[index] as Mesh
		if mesh == null:
			_fault("no mesh", "entry %d" % index)
			continue
		for surface in mesh.get_surface_count():
			_surface_name = " of mesh %d, surface %d" % [index, surface]
			_check_surface(mesh.surface_get_arrays(surface), mesh.get_aabb())
	_surface_name = ""
	if triangles == 0:
		_fault("no triangles", "the whole mesh")
	elif watertight:
		_check_closed()


func _fault(kind: String, place: String) -> void:
	if kind not in faults:
		faults[kind] = "%s at %s%s" % [kind, place, _surface_name]


func _check_surface(arrays: Array, bounds: AABB) -> void:
	for needed: int in [Mesh.ARRAY_NORMAL, Mesh.ARRAY_TANGENT, Mesh.ARRAY_TEX_UV, Mesh.ARRAY_INDEX]:
		if arrays.is_empty() or arrays[needed] == null:
			_fault("missing normals, tangents, UVs or indices", "array %d" % needed)
			return
	var positions: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL]
	var packed: PackedFloat32Array = arrays[Mesh.ARRAY_TANGENT]
	var uvs: PackedVector2Array = arrays[Mesh.ARRAY_TEX_UV]
	var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
	var tangents := PackedVector3Array()
	var binormals := PackedVector3Array()
	var ids := PackedInt32Array()
	bounds = bounds.grow(1e-4 + 1e-6 * (bounds.position.length() + bounds.size.length()))
	for i in positions.size():
		var tangent := Vector3(packed[4 * i], packed[4 * i + 1], packed[4 * i + 2])
		if not (positions[i].is_finite() and uvs[i].is_finite()):
			_fault("not finite", "vertex %d" % i)
			return
		if not (_is_unit(normals[i]) and _is_unit(tangent)):
			_fault("normal or tangent not of unit length", "vertex %d" % i)
		if not bounds.has_point(positions[i]):
			_fault("outside the mesh's AABB", "vertex %d" % i)
		tangents.append(tangent)
		binormals.append(normals[i].cross(tangent) * packed[4 * i + 3])
		ids.append(_weld(positions[i]))
	if indices.size() % 3 != 0:
		_fault("incomplete triangle", "the last indices")
		return
	for first in range(0, indices.size(), 3):
		var a := indices[first]
		var b := indices[first + 1]
		var c := indices[first + 2]
		if maxi(a, maxi(b, c)) >= positions.size() or mini(a, mini(b, c)) < 0:
			_fault("index out of range", "index %d" % first)
			return
		_check_triangle(
			[positions[a], positions[b], positions[c]],
			[uvs[b] - uvs[a], uvs[c] - uvs[a]],
			[normals[a], normals[b], normals[c]],
			tangents[a] + tangents[b] + tangents[c],
			binormals[a] + binormals[b] + binormals[c]
		)
		_count_edge(ids[a], ids[b])
		_count_edge(ids[b], ids[c])
		_count_edge(ids[c], ids[a])


func _check_triangle(
	corners: Array[Vector3],
	uv_edges: Array[Vector2],
	normals: Array[Vector3],
	tangent: Vector3,
	binormal: Vector3
) -> void:
	var ab := corners[1] - corners[0]
	var ac := corners[2] - corners[0]
	# Front faces are clockwise.
	var facing := ac.cross(ab)
	triangles += 1
	area += facing.length() / 2.0
	# Measured from a point of the mesh, to stay precise far from the origin.
	volume += (corners[0] - _welded[0]).dot(facing) / 6.0
	if facing.length() <= THINNEST * maxf(ab.length_squared(), ac.length_squared()):
		_fault("collapsed triangle", str(corners))
		return
	if facing.dot(normals[0] + normals[1] + normals[2]) <= 0.0:
		_fault("winding against the normals", str(corners))
	var uv_area := uv_edges[0].cross(uv_edges[1])
	if absf(uv_area) <= 1e-6 * uv_edges[0].length() * uv_edges[1].length():
		return
	var along_u := (ab * uv_edges[1].y - ac * uv_edges[0].y) * signf(uv_area)
	var along_v := (ac * uv_edges[0].x - ab * uv_edges[1].x) * signf(uv_area)
	if tangent.dot(along_u) <= 0.0:
		_fault("tangent against +U", str(corners))
	if binormal.dot(along_v) >= 0.0:
		_fault("binormal against -V", str(corners))


func _is_unit(vector: Vector3) -> bool:
	return absf(vector.length() - 1.0) <= UNIT_TOLERANCE


## The number shared by all vertices at this position.
func _weld(position: Vector3) -> int:
	if position in _weld_ids:
		return _weld_ids[position]
	# Near a cell's wall, a twin may lie in the next cell.
	var low := _cell(position - Vector3.ONE * WELD)
	var high := _cell(position + Vector3.ONE * WELD)
	for x in range(low.x, high.x + 1):
		for y in range(low.y, high.y + 1):
			for z in range(low.z, high.z + 1):
				for id: int in _cells.get(Vector3i(x, y, z), []):
					if _welded[id].distance_to(position) <= WELD:
						_weld_ids[position] = id
						return id
	aabb = AABB(position, Vector3.ZERO) if _welded.is_empty() else aabb.expand(position)
	_weld_ids[position] = _welded.size()
	_cells.get_or_add(_cell(position), []).append(_welded.size())
	_welded.append(position)
	return _welded.size() - 1


func _cell(position: Vector3) -> Vector3i:
	return Vector3i((position / CELL).round())


func _count_edge(from: int, to: int) -> void:
	var key := Vector2i(mini(from, to), maxi(from, to))
	_edge_balance[key] = _edge_balance.get(key, 0) + signi(to - from)


func _check_closed() -> void:
	for edge: Vector2i in _edge_balance:
		if _edge_balance[edge] != 0:
			_fault("open edge", "%s to %s" % [_welded[edge.x], _welded[edge.y]])
			return
	if volume <= 0.0:
		_fault("volume not positive", "the whole mesh")
