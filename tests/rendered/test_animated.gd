@tool
extends "res://tests/support/suite.gd"
## Pictures of splines that are bent on the GPU, against the same ones built again. Each starts
## out of sight, so one that was culled by its old bounds would be missing, with its shadow.

const Splines := preload("res://tests/support/splines.gd")


func test_a_hose_looks_as_it_does_when_built() -> void:
	var hose := Splines.bare_pipe([Vector3(40, 2, 0), Vector3(44, 2, 0)])
	hose.sag = 0.25
	hose.radius = 0.15
	await _check_against_a_build(hose, func(): hose.points = [Vector3(-2, 2, 1), Vector3(2, 3, -1)])


func test_the_engines_own_packing_is_bent_too() -> void:
	ProjectSettings.set_setting("splineworks/compatibility/use_surface_arrays", true)
	await test_a_hose_looks_as_it_does_when_built()
	ProjectSettings.set_setting("splineworks/compatibility/use_surface_arrays", false)


func test_a_sliding_model_looks_as_it_does_when_built() -> void:
	var layer := SplineDeform.new()
	layer.template = Splines.template(CapsuleMesh.new())
	layer.template.forward_axis = SplineTemplate.AXIS_PLUS_Y
	layer.to_ratio = 0.15
	var points := [[-25, 0], [-15, 3], [-6, -1], [0, 1], [4, -2]]
	var spline := Splines.styled([layer], points.map(func(at): return Vector3(at[0], 1.5, at[1])))
	await _check_against_a_build(spline, func(): layer.slide = 0.78)


func _check_against_a_build(spline: MeshInstance3D, move: Callable) -> void:
	var viewport := _stage()
	spline.animated = true
	viewport.add_child(spline)
	var empty := await _picture(viewport)
	var rest := mesh_bytes(spline.mesh)
	move.call()
	await frames(2)
	viewport.remove_child(spline)
	viewport.add_child(spline)
	var posed := await _picture(viewport)
	check_eq(mesh_bytes(spline.mesh), rest)
	spline.animated = false
	var built := await _picture(viewport)
	var shown := _differing(built, empty)
	check(shown > 1000, "%d pixels show it" % shown)
	check(_differing(posed, built) < 0.03 * shown, "%d of %d" % [_differing(posed, built), shown])


func _stage() -> SubViewport:
	var viewport: SubViewport = add(SubViewport.new())
	viewport.size = Vector2i(240, 240)
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera := Camera3D.new()
	camera.look_at_from_position(Vector3(0, 5, 4), Vector3(0, 1, 0))
	var sun := DirectionalLight3D.new()
	sun.rotation = Vector3(-1.2, 0.5, 0)
	sun.shadow_enabled = true
	[camera, sun, Splines.instance_of(Splines.box(Vector3(30, 0.1, 30)))].map(viewport.add_child)
	return viewport


func _picture(viewport: SubViewport) -> Image:
	await frames(3)
	await RenderingServer.frame_post_draw
	return viewport.get_texture().get_image()


func _differing(first: Image, second: Image) -> int:
	var count := 0
	for index in 240 * 240:
		var at := Vector2i(index % 240, index / 240)
		count += int(absf(first.get_pixelv(at).v - second.get_pixelv(at).v) > 0.08)
	return count
