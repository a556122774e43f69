@tool
extends "res://tests/support/suite.gd"
## `animated`, as far as it shows with no renderer. The editor builds such a spline like any other.

const Splines := preload("res://tests/support/splines.gd")


func test_a_moved_point_keeps_the_mesh_and_queries_stay_exact() -> void:
	var hose := _hose()
	var before := mesh_bytes(hose.mesh)
	var builds := Splines.builds_of(hose)
	hose.set_point_position(1, Vector3(3, 1, 0))
	await frames(2)
	check_eq(builds.size(), 1)
	check_near(hose.sample(hose.get_length()).origin, Vector3(3, 1, 0))
	check_eq(mesh_bytes(hose.mesh) == before, not in_editor)
	var baked: Node3D = own(hose.bake())
	check_eq(baked.get_child(0).mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_BONES, 0)
	check(baked.get_child(0).mesh.get_aabb().end.y > 1)
	hose.set_point_position(1, Vector3(9, 1, 0))
	await frames(2)
	check(check_mesh(hose.mesh).aabb.end.x > 9)


func test_collision_follows_when_it_stops() -> void:
	var hose := _hose()
	hose.collision_enabled = true
	await edits_pause()
	hose.set_point_position(1, Vector3(3, 1, 0))
	await edits_pause()
	var faces = Splines.hidden(hose, "StaticBody3D")[0].shape_owner_get_shape(0, 0).get_faces()
	check(Array(faces).any(func(corner): return corner.y > 1))


func test_a_slide_keeps_the_mesh_and_any_other_edit_builds_it() -> void:
	var layer := SplineDeform.new()
	layer.template = BoxMesh.new()
	layer.to_ratio = 0.2
	var spline: MeshSpline = add(Splines.styled([layer], [Vector3.ZERO, Vector3(10, 0, 0)]))
	spline.animated = true
	await frames(2)
	layer.slide = 0.5
	await frames(2)
	check_near(spline.mesh.get_aabb().position.x, 5 if in_editor else 0)
	layer.changed.connect(func(): layer.offset = Vector2(0, 2), CONNECT_ONE_SHOT)
	layer.slide = 0.6
	await frames(2)
	check_near(spline.mesh.get_aabb().position, Vector3(6, 1.5, -0.5))


func _hose() -> PipeSpline:
	var hose := Splines.bare_pipe([Vector3.ZERO, Vector3(3, 0, 0)])
	hose.sag = 0.2
	hose.animated = true
	return add(hose)
