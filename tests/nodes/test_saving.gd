@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")


func _pipe() -> PipeSpline:
	return add(Splines.with_children(PipeSpline.new(), Splines.ELBOW))


func test_the_mesh_is_not_saved_and_comes_back_the_same() -> void:
	var pipe := _pipe()
	pipe.radius = 0.07
	pipe.auto_update = false
	pipe.rebuild()
	var path := Splines.save(pipe, "small_pipe")
	check(FileAccess.get_file_as_bytes(path).size() < 1000)
	var loaded: PipeSpline = add(Splines.open(path))
	check_eq(mesh_bytes(loaded.mesh), mesh_bytes(pipe.mesh))
	check_eq(loaded.get_child_count(), 3)


func test_a_duplicate_shares_nothing() -> void:
	var pipe := _pipe()
	await frames(1)
	var before := mesh_bytes(pipe.mesh)
	var copy: PipeSpline = add(pipe.duplicate())
	check_eq(mesh_bytes(copy.mesh), before)
	check_eq([copy.get_child_count(true), copy.get_child(0).get_child_count(true)], [3, 1])
	copy.get_child(0).position.y = 1
	await frames(2)
	check(copy.mesh != pipe.mesh and mesh_bytes(copy.mesh) != before)
	check_eq(mesh_bytes(pipe.mesh), before)


func test_surface_overrides_survive_saving_and_clearing() -> void:
	var pipe := _pipe()
	var material := StandardMaterial3D.new()
	material.albedo_color = Color.RED
	pipe.set_surface_override_material(0, material)
	pipe.clear()
	pipe.rebuild()
	var loaded: PipeSpline = add(Splines.open(Splines.save(pipe, "overridden")))
	check_eq(loaded.get_surface_override_material(0).albedo_color, Color.RED)


func test_a_scene_loads_and_is_made_on_threads() -> void:
	var pipe := _pipe()
	pipe.connector = Splines.box(Vector3.ONE * 0.3)
	pipe.rebuild()
	var path := Splines.save(pipe, "threaded_pipe")
	ResourceLoader.load_threaded_request(path)
	var thread := Thread.new()
	var scene := ResourceLoader.load_threaded_get(path)
	var has_threads := OS.has_feature("threads")
	if has_threads:
		thread.start(scene.instantiate)
	var loaded: PipeSpline = add(thread.wait_to_finish() if has_threads else scene.instantiate())
	check_eq(mesh_bytes(loaded.mesh), mesh_bytes(pipe.mesh))


func test_a_scene_with_followers_is_the_same_each_time_that_it_is_saved() -> void:
	var level := Node3D.new()
	var road := Splines.road([Vector3.ZERO, Vector3(9, 2, -20), Vector3(-14, 5, -41)])
	level.add_child(road, true)
	for number in 10:
		var follower := SplineFollower.new()
		follower.distance = 4.25 * number
		follower.scale = Vector3.ONE * (1.0 + 0.3 * (number % 3))
		road.add_child(follower, true)
	for node in [road] + road.get_children():
		node.owner = level
	var texts := []
	for turn in 4:
		add(level)
		await frames(3)
		var path := Splines.save(level, "followers")
		texts.append(Array(FileAccess.get_file_as_string(path).split("\n")).filter(_is_a_value))
		level.free()
		level = own(Splines.open(path))
	for text in texts:
		check_eq(text.filter(func(line): return line not in texts[0]), [])


func _is_a_value(line: String) -> bool:
	return not line.begins_with("[") and "SubResource" not in line
