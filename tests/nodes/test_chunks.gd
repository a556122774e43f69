@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")


func _chunked() -> PipeSpline:
	var pipe := Splines.bare_pipe([Vector3.ZERO, Vector3(9, 0, 0), Vector3(9, 0, 9)])
	pipe.chunk_length = 5
	return add(pipe)


func test_chunks_make_one_solid_and_come_and_go() -> void:
	var pipe := _chunked()
	var meshes := pipe.get_chunk_meshes()
	check_eq([meshes.size(), meshes[0], pipe.get_child_count()], [4, pipe.mesh, 0])
	check_eq(check_mesh(meshes).triangles, pipe.get_triangle_count())
	var builds := Splines.builds_of(pipe)
	pipe.chunk_length = 3
	await frames(3)
	check_eq(pipe.get_chunk_meshes().slice(0, 4), meshes)
	check_eq([Splines.hidden(pipe, "MeshInstance3D").size(), builds.size()], [5, 1])
	pipe.chunk_length = 0
	await frames(3)
	check_eq([pipe.get_child_count(true), builds.size()], [0, 2])
	check_mesh(pipe.mesh)


func test_how_the_node_draws_reaches_every_chunk_with_no_rebuild() -> void:
	var pipe := _chunked()
	var builds := Splines.builds_of(pipe)
	var material := StandardMaterial3D.new()
	var edits := {
		"material_override": func(): pipe.material_override = material,
		"material_overlay": func(): pipe.set_material_overlay(material),
		"layers": func(): pipe.set_layer_mask_value(5, true),
		"cast_shadow": func(): pipe.set_cast_shadows_setting(0),
		"visibility_range_end": func(): pipe.visibility_range_end = 80,
		"surface_material_override/0": func(): pipe.set_surface_override_material(0, material),
	}
	for property in edits:
		await frames(2)
		var before = pipe.get(property)
		edits[property].call()
		await frames(2)
		check(pipe.get(property) != before, property)
		for chunk in Splines.hidden(pipe, "MeshInstance3D"):
			check_eq(chunk.get(property), pipe.get(property), property)
	pipe.set_instance_shader_parameter("glow", 0.5)
	await frames(2)
	check_eq(builds, [])
	pipe.chunk_length = 2
	await frames(2)
	for chunk in Splines.hidden(pipe, "MeshInstance3D"):
		check_eq(chunk.get("instance_shader_parameters/glow"), 0.5)
		check_eq(chunk.get_surface_override_material(0), material)


func test_no_chunk_or_collision_is_saved_or_duplicated() -> void:
	var root: Node3D = add(Node3D.new())
	var pipe := _chunked()
	pipe.reparent(root)
	pipe.owner = root
	pipe.collision_enabled = true
	pipe.chunk_length = 0.1
	await frames(2)
	var path := Splines.save(root, "chunked")
	check(FileAccess.get_file_as_bytes(path).size() < 600)
	for copy in [add(Splines.open(path)).get_child(0), add(pipe.duplicate())]:
		check_eq(mesh_bytes(copy.get_chunk_meshes()), mesh_bytes(pipe.get_chunk_meshes()))
		check_eq(
			[copy.get_child_count(), copy.get_child_count(true)], [0, pipe.get_child_count(true)]
		)
		check(
			FileAccess.get_file_as_bytes(Splines.save(own(copy.duplicate()), "alone")).size() < 600
		)
	check_eq(Splines.hidden(pipe, "MeshInstance3D")[0].owner, pipe if in_editor else null)
