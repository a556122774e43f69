extends RefCounted
## What a user would do without the addon, given the same rings.


## The centre of each ring of a spline's first surface, which has `columns` vertices in a ring.
static func ring_centres(mesh: Mesh, columns: int) -> PackedVector3Array:
	var vertices: PackedVector3Array = mesh.surface_get_arrays(0)[Mesh.ARRAY_VERTEX]
	var centres := PackedVector3Array()
	for first in range(0, vertices.size() - 2 * columns, columns):
		centres.append((vertices[first] + vertices[first + (columns >> 1)]) / 2)
	return centres


## The median time and the triangles of a CSGPolygon3D with about one ring for each point.
static func csg(
	parent: Node, polygon: PackedVector2Array, points: PackedVector3Array, collides := false
) -> Array:
	var path := Path3D.new()
	path.curve = Curve3D.new()
	for point in points:
		path.curve.add_point(point)
	var shape := CSGPolygon3D.new()
	shape.mode = CSGPolygon3D.MODE_PATH
	shape.use_collision = collides
	shape.path_interval = path.curve.get_baked_length() / points.size()
	parent.add_child(path)
	parent.add_child(shape)
	shape.path_node = shape.get_path_to(path)
	var times := []
	for run in 3:
		shape.polygon = polygon
		var start := Time.get_ticks_usec()
		shape.call("_update_shape")
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	times.sort()
	var triangles: int = shape.get_meshes()[1].get_faces().size() / 3
	shape.free()
	path.free()
	return [times[1], triangles]


## A plain extruder: no corners, caps or checks.
static func surface_tool(polygon: PackedVector2Array, points: PackedVector3Array) -> ArrayMesh:
	var tool := SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	var columns := polygon.size() + 1
	var basis := Basis.IDENTITY
	for ring in points.size():
		var forward := points[mini(ring + 1, points.size() - 1)] - points[maxi(ring - 1, 0)]
		basis = Basis(Quaternion(-basis.z, forward.normalized())) * basis
		for column in columns:
			var corner := polygon[column % polygon.size()]
			var offset := basis * Vector3(corner.x, corner.y, 0)
			tool.set_normal(offset.normalized())
			tool.set_tangent(Plane(offset.cross(basis.z).normalized(), 1))
			tool.set_uv(Vector2(column, ring))
			tool.add_vertex(points[ring] + offset)
			if ring > 0 and column > 0:
				for back in [columns + 1, columns, 1, columns, 0, 1]:
					tool.add_index(ring * columns + column - back)
	return tool.commit()
