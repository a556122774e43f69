@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")


func test_each_property_reaches_the_mesh() -> void:
	var changes := {
		radius = 0.2,
		sides = 5,
		wall_thickness = 0.01,
		cap_start = false,
		cap_end = false,
		corner_style = PipeSpline.CORNER_ARC,
		corner_radius = 0.5,
		corner_steps = 3,
		connectors_enabled = true,
		uv_mode = PipeSpline.UV_NORMALIZED,
		uv_scale = Vector2(-2, 3),
		uv_offset = Vector2(0.5, 0),
		closed = true,
		start_direction = Vector3.UP,
		end_direction = Vector3.UP,
		trim_start = 0.2,
		trim_end = 0.8,
	}
	var plain := mesh_bytes(add(Splines.bare_pipe(Splines.ELBOW)).mesh)
	for property: String in changes:
		var pipe := Splines.bare_pipe(Splines.ELBOW)
		pipe.set(property, changes[property])
		check_mesh(add(pipe).mesh, not property.begins_with("cap"))
		check(mesh_bytes(pipe.mesh) != plain, property)
		check(pipe.get_warnings().is_empty() or pipe.closed, property)


func test_packed_bytes_are_what_the_engine_would_write() -> void:
	var points := []
	for step in 40:
		points.append(Vector3(cos(step * 1.7), sin(step * 2.3), step * -0.5) * 3)
	for sides in [7, 256]:
		var pipe := Splines.bare_pipe(points)
		pipe.sides = sides
		var ours: Dictionary = add(pipe).mesh.get("_surfaces")[0]
		var copy := ArrayMesh.new()
		copy.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, pipe.mesh.surface_get_arrays(0))
		var theirs: Dictionary = copy.get("_surfaces")[0]
		check_eq(ours.vertex_count > 65536, sides == 256)
		for key in ["format", "vertex_count", "index_count", "index_data", "attribute_data"]:
			check(ours[key] == theirs[key], key)
		check(
			(
				ours.aabb.grow(1e-3).encloses(theirs.aabb)
				and theirs.aabb.grow(1e-3).encloses(ours.aabb)
			)
		)
		var positions: int = 12 * ours.vertex_count
		check(ours.vertex_data.slice(0, positions) == theirs.vertex_data.slice(0, positions))
		var worst := 0
		for at in range(positions, ours.vertex_data.size(), 2 * 7):
			worst = maxi(
				worst, absi(ours.vertex_data.decode_u16(at) - theirs.vertex_data.decode_u16(at))
			)
		check(worst <= 2, "normals and tangents differ by %d steps" % worst)


func test_the_array_fallback_makes_the_same_mesh() -> void:
	var pipe: PipeSpline = add(Splines.with_children(PipeSpline.new(), Splines.ELBOW))
	pipe.material = StandardMaterial3D.new()
	pipe.rebuild()
	var packed := pipe.mesh.surface_get_arrays(0)
	ProjectSettings.set_setting("splineworks/compatibility/use_surface_arrays", true)
	pipe.rebuild()
	ProjectSettings.set_setting("splineworks/compatibility/use_surface_arrays", false)
	check_mesh(pipe.mesh)
	check_eq(pipe.mesh.surface_get_material(0), pipe.material)
	for kind in [Mesh.ARRAY_VERTEX, Mesh.ARRAY_TEX_UV, Mesh.ARRAY_INDEX]:
		check(pipe.mesh.surface_get_arrays(0)[kind] == packed[kind])


func test_a_connector_mesh_is_read_again_when_it_changes() -> void:
	var pipe := Splines.bare_pipe([Vector3.ZERO, Vector3(0, 0, -4)])
	pipe.connectors_enabled = true
	pipe.connector = Splines.box(Vector3(1, 0.5, 0.2))
	check_near(check_mesh(add(pipe).mesh).aabb.size, Vector3(1, 0.5, 4.2))
	check_eq(pipe.get_placements().map(func(each): return each.distance), [0.0, 4.0])
	check_eq(pipe.get_placements()[0].kind, "connector")
	pipe.connector.size.x = 2
	await frames(3)
	check_near(pipe.mesh.get_aabb().size.x, 2.0)


func test_a_connector_scene_joins_the_mesh_by_material() -> void:
	var root := Node3D.new()
	var material := StandardMaterial3D.new()
	for side in [-1, 1]:
		var mirror := Transform3D(Basis.from_scale(Vector3(side, 1, 1)), Vector3(side, 0, 0))
		root.add_child(Splines.instance_of(BoxMesh.new(), mirror))
		root.get_child(-1).material_override = material
	var pipe := Splines.bare_pipe([Vector3.ZERO, Vector3(0, 0, -4)])
	var tube: float = check_mesh(add(pipe).mesh).volume
	pipe.connectors_enabled = true
	pipe.connector = Splines.packed(root)
	pipe.rebuild()
	check_near(check_mesh(pipe.mesh).volume, tube + 4)
	check_eq([pipe.mesh.get_surface_count(), pipe.mesh.surface_get_material(1)], [2, material])
	var empty := own(Node3D.new())
	empty.name = "Empty"
	pipe.connector.pack(empty)
	pipe.rebuild()
	check_warning(pipe, "connector: it has no mesh")
	check_near(check_mesh(pipe.mesh).volume, tube)


func test_bad_input_is_named_and_loses_nothing() -> void:
	var pipe: PipeSpline = add(PipeSpline.new())
	check_warning(pipe, "Add Node3D or SplinePoint children")
	check_eq([pipe.get_length(), pipe.sample(1)], [0.0, Transform3D.IDENTITY])
	pipe.points = [Vector3.ZERO, Vector3(NAN, 0, 0)]
	check_warning(pipe, "Point 1: its position is not finite")
	Splines.with_children(pipe, [Vector3.ZERO, Vector3.ZERO, Vector3.UP])
	pipe.get_child(1).name = "Twin"
	check_warning(pipe, "Point 1 (Twin): repeats")
	pipe.radius = -1
	pipe.corner_style = 9
	pipe.rebuild()
	check_warning(pipe, "radius is -1")
	check_warning(pipe, "corner_style is 9")
	check_eq([pipe.get_triangle_count(), pipe.get_child_count()], [0, 3])
	pipe.radius = 0.1
	ProjectSettings.set_setting("splineworks/limits/max_triangles", 10)
	pipe.rebuild()
	ProjectSettings.set_setting("splineworks/limits/max_triangles", 20_000_000)
	check_warning(pipe, "over the limit of 10")
	pipe.rebuild()
	check_mesh(pipe.mesh)
