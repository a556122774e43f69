@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const LINE: Array[Vector3] = [Vector3.ZERO, Vector3(0, 0, -10)]
const BEND: Array[Vector3] = [Vector3.ZERO, Vector3(9, 2, 0), Vector3(12, 5, 9), Vector3(0, 5, 15)]


func _tiled(models: Array, mode := SplineTiles.MODE_BEND, points = LINE) -> MeshSpline:
	return add(Splines.styled([Splines.tiles(models, mode)], points))


func _mesh_of(primitive: Mesh.PrimitiveType, vertices: PackedVector3Array) -> ArrayMesh:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = vertices
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(primitive, arrays)
	return mesh


func _lamp() -> PackedScene:
	var root := Splines.instance_of(BoxMesh.new())
	root.add_child(OmniLight3D.new())
	return Splines.packed(root)


func test_each_property_of_tiles_and_templates_reaches_the_mesh() -> void:
	var template := Splines.template(Splines.box(Vector3(0.6, 0.3, 1)))
	var spline := _tiled([template, BoxMesh.new()], SplineTiles.MODE_BEND, BEND)
	var layer: SplineTiles = spline.style.layers[0]
	var edits := [
		[template, "scale", 1.5],
		[template, "length", 1.2],
		[template, "weight", 9.0],
		[template, "forward_axis", SplineTemplate.AXIS_MINUS_X],
		[template, "source", CylinderMesh.new()],
		[layer, "seed", 5],
		[layer, "start_template", SphereMesh.new()],
		[layer, "end_template", PrismMesh.new()],
		[layer, "tile_length", 2.3],
		[layer, "compress_to_fit", false],
		[layer, "stretch_to_width", true],
		[layer, "keep_origin", true],
		[layer, "upright", true],
		[layer, "jitter_position", Vector3.ONE * 0.1],
		[layer, "jitter_rotation", Vector3.ONE * 0.1],
		[layer, "jitter_scale", 0.1],
		[layer, "mode", SplineTiles.MODE_RIGID],
	]
	for edit in edits:
		await frames(2)
		var before := mesh_bytes(spline.mesh)
		edit[0].set(edit[1], edit[2])
		await frames(2)
		check(mesh_bytes(spline.mesh) != before, edit[1])
		if template.source is BoxMesh:
			check_mesh(spline.mesh)
	check_eq(spline.get_placements()[0].kind, "tile")


func test_a_nested_scene_keeps_its_transforms_materials_and_colours() -> void:
	var tool := SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	tool.set_color(Color.RED)
	for vertex in BoxMesh.new().get_faces():
		tool.add_vertex(vertex)
	var root := Node3D.new()
	var mirrored := Transform3D(Basis.from_scale(Vector3(-2, 1, 1)), Vector3(3, 0, 0))
	root.add_child(Splines.instance_of(tool.commit(), mirrored))
	root.get_child(0).add_child(
		Splines.instance_of(BoxMesh.new(), Transform3D(Basis(), Vector3.UP * 2))
	)
	var material := StandardMaterial3D.new()
	root.get_child(0).get_child(0).set_surface_override_material(0, material)
	root.add_child(Splines.instance_of(SphereMesh.new()))
	root.get_child(1).hide()
	var mesh := _tiled([Splines.packed(root)]).mesh
	var measured := check_mesh(mesh)
	check_near(measured.volume, 40.0, 1e-3)
	check_near(measured.aabb.size, Vector3(2, 3, 10), 1e-3)
	check_eq([mesh.get_surface_count(), mesh.surface_get_material(1)], [2, material])
	check_eq(mesh.surface_get_arrays(0)[Mesh.ARRAY_COLOR][5], Color.RED)


func test_a_triangle_strip_is_read() -> void:
	var corners := [Vector3(0, 0, 0), Vector3(1, 0, 0), Vector3(0, 0, 1), Vector3(1, 0, 1)]
	var mesh := _tiled([_mesh_of(Mesh.PRIMITIVE_TRIANGLE_STRIP, corners)]).mesh
	check_near(check_mesh(mesh, false).area, 10.0)
	for normal in mesh.surface_get_arrays(0)[Mesh.ARRAY_NORMAL]:
		check_near(normal, Vector3.UP, 1e-3)


func test_a_deformed_model_slides() -> void:
	var layer := SplineDeform.new()
	layer.template = BoxMesh.new()
	layer.to_ratio = 0.3
	var spline: MeshSpline = add(Splines.styled([layer], LINE))
	layer.slide = 0.5
	await frames(2)
	check_near(check_mesh(spline.mesh).aabb.position.z, -8.0)
	check_near(check_mesh(spline.mesh).volume, 3.0)


func test_a_connector_takes_a_template() -> void:
	var pipe := Splines.bare_pipe(LINE)
	pipe.connectors_enabled = true
	pipe.connector = Splines.template(Splines.box(Vector3(1, 0.1, 1)))
	pipe.connector.forward_axis = SplineTemplate.AXIS_PLUS_Y
	pipe.connector.scale = 2
	check_near(check_mesh(add(pipe).mesh).aabb.size, Vector3(2, 2, 10.2))


func test_multimeshes_go_by_chunk_and_take_the_nodes_look() -> void:
	var spline := _tiled([Splines.box(Vector3(1, 1, 2))], SplineTiles.MODE_MULTIMESH)
	spline.chunk_length = 6
	spline.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	await frames(2)
	var batches := Splines.hidden(spline, "MultiMeshInstance3D")
	check_eq(
		batches.map(func(batch): return [batch.multimesh.instance_count, batch.cast_shadow]),
		[[3, 0], [2, 0]]
	)
	check_eq(batches[0].multimesh.mesh, batches[1].multimesh.mesh)
	check_near(check_mesh(batches[0].multimesh.mesh).volume, 2.0)
	check_eq(
		batches[1].multimesh.buffer.slice(0, 12),
		[1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.5, 0.0, 0.0, 1.0, -7.0]
	)
	check_near(check_mesh(SplineMesher.build(spline.style, LINE)).volume, 10.0)


func test_live_scenes_are_reused_and_never_saved() -> void:
	var spline := _tiled([_lamp()], SplineTiles.MODE_SCENES)
	spline.style.layers[0].tile_length = 5
	await frames(2)
	var lamps := Splines.hidden(spline, "MeshInstance3D")
	check_eq(
		lamps.map(func(lamp): return lamp.position), [Vector3(0, 0.5, -2.5), Vector3(0, 0.5, -7.5)]
	)
	check(lamps[0].get_child(0) is OmniLight3D and lamps[0].scale.is_equal_approx(Vector3.ONE))
	spline.points = [Vector3.ZERO, Vector3(15, 0, 0)]
	await frames(2)
	check_eq(Splines.hidden(spline, "MeshInstance3D").slice(0, 2), lamps)
	check_near(lamps[1].basis.z, Vector3.RIGHT)
	lamps[0].free()
	spline.rebuild()
	check_eq(Splines.hidden(spline, "MeshInstance3D").size(), 3)
	check_eq(add(Splines.open(Splines.save(spline, "lamps"))).get_child_count(), 0)
	spline.clear()
	await frames(2)
	check_eq(spline.get_child_count(true), 0)


func test_a_live_scene_needs_no_mesh() -> void:
	var spline := _tiled([Splines.packed(OmniLight3D.new())], SplineTiles.MODE_SCENES)
	check_warning(spline, "it has no length")
	spline.style.layers[0].tile_length = 2
	spline.rebuild()
	check_eq([Splines.hidden(spline, "OmniLight3D").size(), spline.get_warnings().size()], [5, 0])


func test_bad_templates_are_named() -> void:
	var lines := _mesh_of(Mesh.PRIMITIVE_LINES, [Vector3.ZERO, Vector3.ONE])
	var spline := _tiled(
		[
			null,
			SplineTemplate.new(),
			lines,
			Gradient.new(),
			PackedScene.new(),
			PointMesh.new(),
			BoxMesh.new()
		]
	)
	check_warning(spline, "Layer 0 (SplineTiles): template 0: it is empty")
	check_warning(spline, "template 1: it has no source")
	check_warning(spline, "template 2: its lines or points")
	check_warning(spline, "template 3: it is a Gradient")
	check_warning(spline, "template 4: it has no mesh")
	check_warning(spline, "template 5: its lines or points")
	check_near(check_mesh(spline.mesh).volume, 10.0)


func test_a_scene_that_contains_the_spline_itself_is_refused() -> void:
	for mode in [SplineTiles.MODE_BEND, SplineTiles.MODE_SCENES]:
		var scene := PackedScene.new()
		var spline := _tiled([scene], mode)
		spline.name = "Itself"
		scene.pack(spline)
		spline.rebuild()
		check_warning(spline, "template 0: the scene contains a spline (Itself")
		check_eq(spline.get_child_count(true), 0)
		spline.style.layers[0].templates.clear()
