@tool
extends "res://tests/support/suite.gd"
## When a spline rebuilds, and what it takes its points from.

const Splines := preload("res://tests/support/splines.gd")


func _pipe(point_class = Node3D) -> PipeSpline:
	return add(Splines.with_children(PipeSpline.new(), Splines.ELBOW, point_class))


## Checks that the edit shows by the next frame's start, with one build, as a full rebuild would.
func _check_one_build(pipe: PipeSpline, edit: Callable) -> void:
	await frames(2)
	var before := mesh_bytes(pipe.mesh)
	var builds := Splines.builds_of(pipe)
	var frame := Engine.get_process_frames()
	edit.call()
	await frames(3)
	check_eq(builds, [frame])
	var shown := mesh_bytes(pipe.mesh)
	check(shown != before, "the mesh changed")
	pipe.rebuild()
	check_eq(shown, mesh_bytes(pipe.mesh))
	check_mesh(pipe.mesh)


func test_every_kind_of_edit_shows_in_the_same_frame() -> void:
	for point_class in [Node3D, SplinePoint]:
		var pipe := _pipe(point_class)
		var extra: Node3D = own(point_class.new())
		extra.position = Vector3(2, 3, 2)
		await _check_one_build(pipe, pipe.add_child.bind(extra))
		await _check_one_build(pipe, extra.translate.bind(Vector3.UP))
		await _check_one_build(pipe, extra.translate.bind(Vector3.RIGHT))
		await _check_one_build(pipe, pipe.move_child.bind(extra, 0))
		await _check_one_build(pipe, pipe.remove_child.bind(extra))
		await _check_one_build(pipe, pipe.add_child.bind(extra))
		await _check_one_build(pipe, extra.translate.bind(Vector3.UP))
		await _check_one_build(pipe, extra.free)
		var many_edits := func():
			pipe.radius = 0.15
			pipe.sides = 8
			pipe.get_child(0).position.x = -1
		await _check_one_build(pipe, many_edits)


func test_spline_point_overrides() -> void:
	var pipe := _pipe(SplinePoint)
	await _check_one_build(pipe, pipe.get_child(1).set_corner_radius.bind(1.0))
	check_near(pipe.get_length(), 3.623225, 1e-6)
	await _check_one_build(pipe, pipe.get_child(2).set_size.bind(2.0))
	check_near(pipe.get_placements()[-1].transform.basis.get_scale().x, 2.0)


func test_nothing_rebuilds_an_untouched_pipe() -> void:
	var pipe := _pipe()
	var builds := Splines.builds_of(pipe)
	pipe.position.x += 5
	pipe.radius = pipe.radius
	pipe.add_child(OmniLight3D.new())
	await frames(2)
	remove_child(pipe)
	add_child(pipe)
	await frames(2)
	check_eq(builds, [])
	check(not pipe.is_processing() and not pipe.is_physics_processing())
	await _check_one_build(pipe, pipe.get_child(0).translate.bind(Vector3.LEFT))


func test_children_with_a_job_are_passed_over_unless_grouped() -> void:
	var pipe := _pipe()
	var length := pipe.get_length()
	var instanced := Splines.open(Splines.save(own(Node3D.new()), "prop"))
	var others := [OmniLight3D, MeshInstance3D, StaticBody3D, AudioStreamPlayer3D, Camera3D, Path3D]
	for node in others.map(func(type): return type.new()) + [instanced, Node.new()]:
		pipe.add_child(node)
	pipe.get_child(0).hide()
	check_eq(pipe.get_length(), length)
	pipe.get_child(3).add_to_group("spline_point")
	pipe.get_child(3).position = Vector3(2, 0, 5)
	pipe.get_child(2).add_to_group("spline_ignore")
	pipe.rebuild()
	check_near(pipe.get_length(), length + 3)
	check_eq(pipe.get_child_count(), 11)


func test_points_are_used_without_children() -> void:
	var pipe: PipeSpline = add(Splines.bare_pipe([Vector3.ZERO, Vector3(0, 7, 0)]))
	check_near(check_mesh(pipe.mesh).aabb.size.y, 7.0)
	check_eq(pipe.get_warnings(), [])
	Splines.with_children(pipe, Splines.ELBOW)
	check_warning(pipe, "points is ignored")
	check(pipe.get_length() < 4)


func test_queries_see_an_edit_before_the_mesh_does() -> void:
	var pipe := _pipe()
	var builds := Splines.builds_of(pipe)
	pipe.get_child(2).position.z = 9
	check_near(pipe.sample(100).origin, Vector3(2, 0, 9))
	check_near(-pipe.sample(100).basis.z, Vector3.BACK)
	check_near(pipe.sample(-5).origin, Vector3.ZERO)
	check_near(pipe.get_closest_distance(Vector3(1, 3, 0)), 1.0)
	check_eq(builds, [])
	pipe.closed = true
	check_near(pipe.sample(pipe.get_length() + 1).origin, pipe.sample(1).origin)
	await frames(1)
	check_eq(builds.size(), 1)


func test_manual_updates() -> void:
	var pipe := _pipe()
	var mesh := pipe.mesh
	pipe.auto_update = false
	pipe.sides = 4
	var triangles := pipe.get_triangle_count()
	await frames(2)
	check_eq(pipe.get_triangle_count(), triangles)
	pipe.clear()
	check_eq([mesh.get_surface_count(), pipe.get_vertex_count(), pipe.get_placements()], [0, 0, []])
	pipe.rebuild()
	check_eq(check_mesh(mesh).triangles, pipe.get_triangle_count())
	check_eq(pipe.get_chunk_meshes(), [mesh])
	pipe.sides = 5
	await _check_one_build(pipe, pipe.set_auto_update.bind(true))


func test_rebuild_works_outside_the_tree() -> void:
	var pipe: PipeSpline = own(Splines.with_children(PipeSpline.new(), Splines.ELBOW))
	pipe.rebuild()
	check_eq(mesh_bytes(pipe.mesh), mesh_bytes(_pipe().mesh))


func test_a_script_and_its_parent_find_the_mesh_when_ready() -> void:
	var script := GDScript.new()
	script.source_code = """@tool
extends PipeSpline
var seen := 0
func _ready(): seen = get_triangle_count()
func _process(_delta): pass
func _notification(_what): var _read := radius if is_inside_tree() else 0.0
"""
	script.reload()
	var pipe: PipeSpline = add(Splines.with_children(script.new(), Splines.ELBOW))
	check(pipe.get("seen") > 0)
	await _check_one_build(pipe, pipe.get_child(0).translate.bind(Vector3.LEFT))


func test_a_handler_may_read_and_edit_without_hanging_the_frame() -> void:
	var pipe := _pipe()
	await frames(2)
	var builds := Splines.builds_of(pipe)
	var grow := func():
		pipe.radius += 0.001 * signf(pipe.get_length())
		pipe.get_child(0).position.x -= 0.1
	pipe.rebuilt.connect(grow)
	pipe.sides = 9
	await frames(4)
	check(builds.size() in range(3, 10), str(builds))
	pipe.rebuilt.disconnect(grow)
	await frames(2)
	check_near(pipe.mesh.get_aabb().position.x, pipe.get_child(0).position.x, 0.05)


func test_a_handler_may_call_rebuild() -> void:
	var pipe := _pipe()
	var builds := Splines.builds_of(pipe)
	pipe.rebuilt.connect(pipe.rebuild)
	pipe.rebuild()
	check_eq(builds.size(), 1)


func test_source_path_is_followed_live() -> void:
	var pipe := Splines.bare_pipe()
	var path: Path3D = own(Path3D.new())
	path.curve = Curve3D.new()
	path.curve.add_point(Vector3.ZERO, Vector3.ZERO, Vector3(2, 0, 0))
	path.curve.add_point(Vector3(4, 1, 4), Vector3(0, 0, -2))
	path.curve.bake_interval = 0.01
	path.position.y = 3
	pipe.source_path = path
	add(pipe)
	add_child(path)
	check_near(pipe.get_length(), path.curve.get_baked_length(), 1e-3)
	check_near(pipe.sample(2).origin, path.transform * path.curve.sample_baked(2), 3e-3)
	await _check_one_build(pipe, path.translate.bind(Vector3.UP))
	await _check_one_build(pipe, pipe.translate.bind(Vector3.RIGHT))
	await _check_one_build(pipe, path.curve.add_point.bind(Vector3(-4, 1, 9)))
	await _check_one_build(pipe, path.curve.set_closed.bind(true))
	var other: Curve3D = path.curve.duplicate()
	other.closed = false
	await _check_one_build(pipe, path.set_curve.bind(other))
	path.free()
	await frames(2)
	check_eq(pipe.source_path, null)
	check_warning(pipe, "source_path node was freed")
	check_eq(pipe.get_triangle_count(), 0)


func test_changing_a_points_type_leaks_nothing() -> void:
	var pipe := _pipe()
	await frames(2)
	var old := pipe.get_child(1)
	var point := SplinePoint.new()
	point.position = Vector3(3, 0, 0)
	var change := func():
		old.replace_by(point)
		old.free()
	await _check_one_build(pipe, change)
