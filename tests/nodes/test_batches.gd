@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const BENT := [Vector3.ZERO, Vector3(2, 0, 0), Vector3(2, 2, 0)]

var _manager: SplineManager


func _level(count := 12) -> Array:
	_manager = SplineManager.new()
	_manager.batched = true
	for index in count:
		var pipe := PipeSpline.new()
		pipe.points = BENT
		pipe.position.z = 0.5 * index
		_manager.add_child(pipe)
	add(_manager)
	await frames(2)
	return _manager.get_children()


func _batches(holder: Node = _manager) -> Array:
	return holder.find_children("Batch*", "GeometryInstance3D", true, false)


func _resource_of(batch: Node) -> Resource:
	return ["drawn", "mesh", "multimesh"].map(batch.get).filter(is_instance_valid)[0]


func _meshes(batches: Array) -> Array:
	return batches.map(_resource_of).filter(func(drawn): return drawn is Mesh)


## The triangles that the batches draw.
func _drawn(holder: Node = _manager) -> int:
	await frames(2)
	var count := 0
	for batch in _batches(holder):
		var drawn := _resource_of(batch)
		if drawn is Mesh:
			count += drawn.get_faces().size() / 3
		else:
			count += drawn.instance_count * drawn.mesh.get_faces().size() / 3
	return count


func test_the_batches_draw_every_triangle_in_a_few_nodes() -> void:
	await _level()
	check_eq(await _drawn(), _manager.get_triangle_count())
	check(_batches().size() == 2 and _meshes(_batches()).size() == 1)
	_manager.batched = false
	check_eq(await _drawn(), 0)
	_manager.batched = true
	check_eq(await _drawn(), _manager.get_triangle_count())


func test_they_follow_edits_hiding_moving_and_freeing() -> void:
	var pipes := await _level()
	var each: int = pipes[0].get_triangle_count()
	pipes[0].hide()
	pipes[1].free()
	pipes[2].reparent(add(Node3D.new()))
	check_eq(await _drawn(), 9 * each)
	check_mesh(pipes[2].mesh, false)
	pipes[3].connectors_enabled = false
	pipes[4].position.x = 100
	check_eq(await _drawn(), 8 * each + pipes[3].get_triangle_count())
	check(_meshes(_batches()).any(func(mesh): return mesh.get_aabb().has_point(Vector3(101, 0, 2))))
	_manager.hide()
	pipes[0].show()
	_manager.show()
	check_eq(await _drawn(), _manager.get_triangle_count())


func test_a_batched_spline_still_has_its_own_mesh_and_collision() -> void:
	var pipes := await _level()
	var plain: PipeSpline = add(pipes[0].duplicate())
	await frames(2)
	check_eq(mesh_bytes(pipes[0].mesh), mesh_bytes(plain.mesh))
	check_eq(mesh_bytes(pipes[1].get_chunk_meshes()), mesh_bytes(plain.mesh))
	check_eq(mesh_bytes(pipes[2].get_mesh()), mesh_bytes(plain.mesh))
	check_eq(pipes[3].get_aabb(), plain.get_aabb())
	var held: Mesh = pipes[0].mesh
	for pipe in [pipes[0], plain]:
		pipe.radius = 0.2
		pipe.collision_enabled = true
	check_eq(await _drawn(), _manager.get_triangle_count())
	check_eq(mesh_bytes(held), mesh_bytes(plain.mesh))
	check_eq(Splines.hidden(pipes[0], "StaticBody3D").size(), 1)


func test_what_would_look_different_draws_itself() -> void:
	var pipes := await _level(10)
	pipes[0].scale = Vector3(1, 2, 1)
	pipes[1].material = load("res://addons/splineworks/presets/materials/liquid.tres")
	pipes[2].lightmap_uv2 = true
	pipes[3].visibility_range_end = 50
	pipes[4].material = StandardMaterial3D.new()
	pipes[4].material.uv1_triplanar = true
	pipes[7].top_level = true
	pipes[8].visibility_parent = pipes[8].get_path_to(pipes[3])
	_manager.add_child(Node.new())
	pipes[9].reparent(_manager.get_child(-1))
	for frame in 6:
		pipes[5].position.y += 1
		await frames(1)
	check_eq(await _drawn(), pipes[6].get_triangle_count())


func test_an_override_gets_batches_of_its_own() -> void:
	var pipes := await _level()
	var red := StandardMaterial3D.new()
	pipes[0].material_override = red
	check_eq(await _drawn(), _manager.get_triangle_count())
	var own := _batches().filter(func(node): return node.material_override == red)
	check(not own.is_empty() and _meshes(own).all(func(mesh): return mesh.get_aabb().end.z < 0.3))


func test_a_spline_that_was_built_elsewhere_joins_them() -> void:
	await _level(1)
	var pipe: PipeSpline = add(Splines.bare_pipe(BENT))
	await frames(2)
	pipe.reparent(_manager)
	check_eq(await _drawn(), _manager.get_triangle_count())


func test_a_bake_keeps_the_batches_in_plain_nodes() -> void:
	var pipes := await _level()
	pipes[0].collision_enabled = true
	pipes[1].scale *= 2
	var bake := own(_manager.bake_all())
	var copy := own(Splines.open(Splines.save(bake, "batched")))
	check_eq(await _drawn(copy), 11 * pipes[0].get_triangle_count())
	check_eq(copy.find_children("Chunk*").size(), 1)
	check_eq(copy.find_children("*", "CollisionShape3D").size(), 1)
	check(_batches(copy).size() <= 2)


func test_a_gltf_file_has_each_spline_once() -> void:
	for pipe in await _level(3):
		pipe.owner = _manager
	var state := GLTFState.new()
	GLTFDocument.new().append_from_scene(_manager, state)
	check_eq(state.meshes.size(), 3)


func test_nothing_of_them_is_saved_and_two_instances_keep_apart() -> void:
	for pipe in await _level():
		pipe.owner = _manager
	var path := Splines.save(_manager, "batches")
	check("Batch" not in FileAccess.get_file_as_string(path))
	var copies := [add(Splines.open(path)), add(Splines.open(path))]
	copies[0].get_child(0).hide()
	check_eq(await _drawn(copies[0]) * 12, await _drawn(copies[1]) * 11)
	check_eq(await _drawn(copies[1]), _manager.get_triangle_count())
