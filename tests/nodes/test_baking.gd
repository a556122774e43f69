@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const LINE: Array[Vector3] = [Vector3.ZERO, Vector3(15, 0, 4), Vector3(30, 0, 0)]


func test_a_bake_is_plain_nodes_with_the_same_meshes() -> void:
	var lamp := Splines.packed(OmniLight3D.new())
	var lamps := Splines.tiles([lamp], SplineTiles.MODE_SCENES)
	lamps.tile_length = 10
	var posts := Splines.tiles([Splines.box(Vector3.ONE)], SplineTiles.MODE_MULTIMESH)
	var spline: MeshSpline = add(Splines.styled([SplineRoad.new(), posts, lamps], LINE))
	spline.chunk_length = 12
	spline.collision_enabled = true
	spline.collision_layer = 4
	spline.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	spline.position = Vector3(1, 2, 3)
	spline.rebuild()
	var baked := own(Splines.open(Splines.save(own(spline.bake()), "baked")))
	check_eq(baked.position, spline.position)
	var chunks := baked.find_children("Chunk*")
	check_eq(
		mesh_bytes(chunks.map(func(chunk): return chunk.mesh)),
		mesh_bytes(spline.get_chunk_meshes())
	)
	check_eq(chunks[2].cast_shadow, spline.cast_shadow)
	check_eq(baked.find_children("*", "MultiMeshInstance3D").size(), 3)
	check_eq(baked.find_children("*", "OmniLight3D").size(), 3)
	check_eq(baked.find_children("*", "CollisionShape3D").size(), 3)
	check_eq(baked.get_node("Collision").collision_layer, 4)
	check("Spline" not in FileAccess.get_file_as_string("res://baked.tscn"))


func test_a_baked_spline_shows_nothing_and_still_answers() -> void:
	for is_automatic in [true, false]:
		var pipe := Splines.bare_pipe(Splines.ELBOW)
		pipe.collision_enabled = true
		pipe.auto_update = is_automatic
		add(pipe)
		var before := mesh_bytes(pipe.mesh)
		pipe.baked = true
		await frames(2)
		check_eq(pipe.get_triangle_count(), 0)
		check_eq(Splines.hidden(pipe, "StaticBody3D"), [])
		check(pipe.get_length() > 3)
		check_eq(mesh_bytes(own(pipe.bake()).get_node("Chunk0").mesh), before)
		pipe.baked = false
		await frames(2)
		check_eq(mesh_bytes(pipe.mesh), before)


func test_a_preview_has_lines_in_the_editor_and_a_mesh_in_a_game() -> void:
	var manager: SplineManager = add(SplineManager.new())
	var road := Splines.road([Vector3.ZERO, Vector3(0, 0, -10)])
	manager.add_child(road)
	for previewer in [road, manager]:
		previewer.preview_only = true
		await frames(2)
		check_eq(road.get_triangle_count(), 0 if in_editor else 8)
		check_eq(road._get_preview_lines().has(Vector3(2, 0, -10)), in_editor)
		previewer.preview_only = false
		await frames(2)
		check_eq(road.get_triangle_count(), 8)


func test_a_manager_reaches_every_spline_beneath_it() -> void:
	var manager: SplineManager = add(SplineManager.new())
	var group := Node3D.new()
	group.position = Vector3(0, 5, 0)
	var splines := [Splines.bare_pipe(Splines.ELBOW), Splines.road(LINE)]
	group.add_child(splines[0])
	manager.add_child(group)
	manager.add_child(splines[1])
	check_eq(manager.get_splines(), splines)
	var total: int = splines[0].get_triangle_count() + splines[1].get_triangle_count()
	manager.clear_all()
	check_eq(manager.get_vertex_count(), 0)
	manager.rebuild_all()
	check_eq(manager.get_triangle_count(), total)
	var baked := own(Splines.open(Splines.save(own(manager.bake_all()), "all")))
	check_eq(baked.get_child(0).position, group.position)
	check_eq(baked.find_children("*", "MeshInstance3D").size(), 2)


func test_lightmap_uvs_come_back_the_same_with_a_size_hint() -> void:
	var pipe := Splines.with_children(PipeSpline.new(), Splines.ELBOW)
	pipe.lightmap_uv2 = true
	add(pipe)
	check_mesh(pipe.mesh)
	check(pipe.mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_TEX_UV2)
	var coarse: Vector2i = pipe.mesh.lightmap_size_hint
	check_eq(mesh_bytes(add(Splines.open(Splines.save(pipe, "lit"))).mesh), mesh_bytes(pipe.mesh))
	pipe.lightmap_texel_size = 0.01
	pipe.rebuild()
	check(coarse.x > 0 and pipe.mesh.lightmap_size_hint.x > coarse.x)
	pipe.lightmap_uv2 = false
	pipe.rebuild()
	check_eq(pipe.mesh.lightmap_size_hint, Vector2i.ZERO)


func test_lightmap_uvs_follow_a_bracket_model_that_is_not_yet_used() -> void:
	var points := [Vector3.ZERO, Vector3(4, 0, 0), Vector3(9, 0, 3)]
	var pipe: PipeSpline = add(Splines.bare_pipe(points))
	pipe.lightmap_uv2 = true
	pipe.support_spacing = 2
	pipe.chunk_length = 3
	pipe.kit = PipeKit.new()
	await frames(2)
	var before := mesh_bytes(pipe.get_chunk_meshes())
	pipe.kit.support_arm = SphereMesh.new()
	var fresh: PipeSpline = add(pipe.duplicate())
	await frames(2)
	check(mesh_bytes(fresh.get_chunk_meshes()) != before, "room is kept for brackets")
	check_eq(mesh_bytes(pipe.get_chunk_meshes()), mesh_bytes(fresh.get_chunk_meshes()))


func test_a_lightmap_that_is_ready_first_finds_the_chunks() -> void:
	var root := Node3D.new()
	root.add_child(Node.new())
	var road := Splines.road(LINE)
	road.name = "Road"
	road.chunk_length = 12
	road.lightmap_uv2 = true
	root.add_child(road)
	road.rebuild()
	road.notification(NOTIFICATION_EDITOR_PRE_SAVE)
	for child in root.get_children():
		child.owner = root
	var loaded := Splines.open(Splines.save(own(root), "lightmapped"))
	var found := []
	loaded.get_child(0).ready.connect(func(): found.append(loaded.get_node("Road/Chunk2").mesh))
	add(loaded)
	check_eq(found, [loaded.get_node("Road").get_chunk_meshes()[2]])


func test_the_editor_puts_off_picking_and_collision_until_edits_pause() -> void:
	var pipe := Splines.with_children(Splines.bare_pipe(), Splines.ELBOW)
	pipe.collision_enabled = true
	add(pipe)
	var body: StaticBody3D = Splines.hidden(pipe, "StaticBody3D")[0]
	var shape := body.shape_owner_get_shape(0, 0)
	var announced := []
	pipe.mesh.changed.connect(func(): announced.append(true))
	pipe.get_child(2).position.z = 9
	await pipe.rebuilt
	check_near(pipe.mesh.get_aabb().end.z, 9)
	check_eq(announced.is_empty(), in_editor)
	check_eq(body.shape_owner_get_shape(0, 0) == shape, in_editor)
	await edits_pause()
	check(not announced.is_empty() and body.shape_owner_get_shape(0, 0) != shape)
