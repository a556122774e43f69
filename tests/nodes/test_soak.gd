@tool
extends "res://tests/support/suite.gd"
## `cargo xtask soak` runs this for longer, through the environment.

const Memory := preload("res://tests/support/memory.gd")
const Soak := preload("res://tests/support/soak.gd")
const Splines := preload("res://tests/support/splines.gd")
const MAX_TRIANGLES := "splineworks/limits/max_triangles"
const EDITS_BETWEEN_CHECKS := 20


func test_random_edits_always_give_the_mesh_of_a_fresh_build() -> void:
	var edits := maxi(OS.get_environment("SPLINEWORKS_SOAK_EDITS").to_int(), 300)
	time_limit_msec = edits * 400
	var limit: int = ProjectSettings.get_setting(MAX_TRIANGLES)
	ProjectSettings.set_setting(MAX_TRIANGLES, 40000)
	add(Splines.block(Vector3(200, 1, 200), Vector3(0, -3, 0)))
	var soak := Soak.new(self, OS.get_environment("SPLINEWORKS_SOAK_SEED").to_int())
	var memory := []
	var triangles := 0
	for edit in range(1, edits + 1):
		soak.edit()
		await frames(edit % 3)
		if edit % EDITS_BETWEEN_CHECKS == 0:
			if not await _check_against_a_copy(soak, edit):
				break
			triangles += soak.scene.get_triangle_count()
			memory.append(Memory.resident())
	soak.finish()
	ProjectSettings.set_setting(MAX_TRIANGLES, limit)
	check(triangles > edits * 10, "the edits must leave something to compare")
	if memory.size() >= 100:
		var growth: float = (memory[-1] - memory[memory.size() >> 2]) / 1e6
		print("soak: %d edits; memory grew %.1f MB after the first quarter" % [edits, growth])
		check(not growth > 40, "memory must be flat")


func _check_against_a_copy(soak: Soak, edit: int) -> bool:
	for spline in soak.splines():
		for connection in spline.rebuilt.get_connections():
			if connection.flags & CONNECT_ONE_SHOT:
				spline.rebuilt.disconnect(connection.callable)
		spline.auto_update = true
		# What it shows is bent by bones, which a test with no renderer cannot see.
		if spline.animated:
			spline.rebuild()
	soak.scene.get_child(0).auto_update = true
	await frames()
	var fresh := soak.copy()
	add_child(fresh)
	# Threads, and the ground's first answers, take some frames.
	var differing := []
	var has_same_junctions := false
	for frame in 400:
		await physics_frames()
		await frames()
		var pairs := [soak.splines(), fresh.get_splines()]
		var differs := func(index): return _state(pairs[0][index]) != _state(pairs[1][index])
		differing = range(pairs[0].size()).filter(differs).map(func(index): return pairs[0][index])
		has_same_junctions = _junctions(soak.scene) == _junctions(fresh)
		if differing.is_empty() and has_same_junctions:
			break
		OS.delay_msec(frame >> 5)
	for spline in differing:
		print(_describe(spline), "\nbut a fresh copy: ")
		print(_describe(fresh.get_splines()[soak.splines().find(spline)]))
	fresh.free()
	return check_eq([differing.size(), has_same_junctions], [0, true], "after edit %d" % edit)


func _describe(spline: MeshInstance3D) -> String:
	var facts := [spline.get_path(), spline.get_length(), spline.get_triangle_count()]
	for property in ClassDB.class_get_property_list(spline.get_class(), true):
		var value: Variant = spline.get(property.name)
		if value != ClassDB.class_get_property_default_value(spline.get_class(), property.name):
			facts.append("%s=%s" % [property.name, value])
	return str(facts, spline.get_warnings())


func _junctions(scene: Node) -> Array:
	return _surfaces(scene.get_child(0).get_junction_meshes())


func _state(spline: MeshInstance3D) -> Array:
	return [_surfaces(spline.get_chunk_meshes()), spline.get_placements(), spline.get_length()]


func _surfaces(meshes: Array) -> Array:
	var surfaces := []
	for mesh: ArrayMesh in meshes:
		for surface in mesh.get("_surfaces"):
			surfaces.append(
				[
					surface.vertex_data,
					surface.attribute_data,
					surface.index_data,
					surface.get("lods")
				]
			)
	return surfaces
