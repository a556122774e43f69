@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")


func _picture(viewport: SubViewport) -> Image:
	await frames(3)
	await RenderingServer.frame_post_draw
	return viewport.get_texture().get_image()


func _draw_calls(viewport: SubViewport) -> int:
	return viewport.get_render_info(
		Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME
	)


func test_a_batched_level_looks_as_an_unbatched_one_does() -> void:
	var viewport: SubViewport = add(SubViewport.new())
	viewport.size = Vector2i(300, 300)
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera := Camera3D.new()
	camera.transform = Transform3D(Basis.IDENTITY, Vector3(3, 4, 5)).looking_at(Vector3.ZERO)
	var sun := DirectionalLight3D.new()
	sun.rotation = Vector3(-1, 0.3, 0)
	sun.shadow_enabled = true
	var manager := SplineManager.new()
	var ground := Splines.instance_of(Splines.box(Vector3(20, 0.1, 20)))
	[camera, sun, manager, ground].map(viewport.add_child)
	for index in 24:
		var pipe := PipeSpline.new()
		pipe.points = [Vector3(1, 0, 0), Vector3(1, 1, 0), Vector3(3, 1, 0)]
		pipe.rotation.y = index * TAU / 24
		pipe.chunk_length = index % 2
		manager.add_child(pipe)
	manager.get_child(0).hide()
	manager.get_child(1).cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	manager.get_child(2).material_override = StandardMaterial3D.new()
	manager.get_child(2).material_override.albedo_color = Color.RED
	var plain := await _picture(viewport)
	var calls := _draw_calls(viewport)
	manager.batched = true
	check(plain.compute_image_metrics(await _picture(viewport), false).root_mean_squared < 1.0)
	check(_draw_calls(viewport) < calls / 4)
	manager.get_child(2).hide()
	check(plain.compute_image_metrics(await _picture(viewport), false).root_mean_squared > 3.0)
