@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")


func test_the_liquid_fills_a_chunked_pipe_up_to_its_level() -> void:
	var viewport: SubViewport = add(SubViewport.new())
	viewport.size = Vector2i(200, 200)
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera := Camera3D.new()
	camera.set_orthogonal(10, 0.1, 10)
	camera.position.z = 5
	var pipe := Splines.bare_pipe([Vector3(-5, 0, 0), Vector3(5, 0, 0)])
	pipe.radius = 0.5
	pipe.chunk_length = 3
	pipe.write_distance = true
	pipe.material = load("res://addons/splineworks/presets/materials/liquid.tres")
	[camera, pipe, DirectionalLight3D.new()].map(viewport.add_child)
	pipe.set_instance_shader_parameter("fill", 0.7)
	await frames(3)
	await RenderingServer.frame_post_draw
	var picture := viewport.get_texture().get_image()
	var is_wet := func(x): return picture.get_pixel(x, 100).s > 0.3
	check_eq([10, 70, 130, 150, 190].map(is_wet), [true, true, true, false, false])
