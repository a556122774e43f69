@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const LIQUID := preload("res://addons/splineworks/presets/materials/liquid.tres")

var _viewport: SubViewport


func _pipe(height := 0.0) -> PipeSpline:
	if _viewport == null:
		_viewport = add(SubViewport.new())
		_viewport.size = Vector2i(200, 200)
		_viewport.own_world_3d = true
		_viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		var camera := Camera3D.new()
		camera.set_orthogonal(10, 0.1, 10)
		camera.position.z = 5
		[camera, DirectionalLight3D.new()].map(_viewport.add_child)
	var pipe := Splines.bare_pipe([Vector3(-5, height, 0), Vector3(5, height, 0)])
	pipe.radius = 0.5
	pipe.material = LIQUID
	_viewport.add_child(pipe)
	return pipe


func _wet(row := 100) -> Array:
	await frames(3)
	await RenderingServer.frame_post_draw
	var picture := _viewport.get_texture().get_image()
	return [10, 70, 130, 150, 190].map(func(x): return int(picture.get_pixel(x, row).s > 0.3))


func test_the_liquid_fills_a_chunked_pipe_up_to_its_level() -> void:
	var pipe := _pipe()
	pipe.chunk_length = 3
	check_eq(await _wet(), [1, 1, 1, 1, 1])
	pipe.set_instance_shader_parameter("fill", 0.7)
	check_eq(await _wet(), [1, 1, 1, 0, 0])
	pipe.connectors_enabled = true
	pipe.material_override = LIQUID
	check_eq((await _wet()).slice(1), [1, 1, 0, 0])


func test_hundreds_of_pipes_each_have_their_level() -> void:
	for index in 300:
		_pipe(-3).set_instance_shader_parameter("fill", 0.2)
	_pipe().set_instance_shader_parameter("fill", 0.5)
	check_eq([await _wet(), await _wet(160)], [[1, 1, 0, 0, 0], [1, 0, 0, 0, 0]])


func test_a_flow_shows_up_to_a_shut_valve_and_is_gone_with_its_source() -> void:
	var pipe := _pipe()
	pipe.points = []
	Splines.with_children(pipe, [Vector3(-5, 0, 0), Vector3.ZERO, Vector3(5, 0, 0)], SplinePoint)
	pipe.get_child(1).fitting = SplinePoint.FITTING_VALVE
	pipe.get_child(1).open = false
	var flow := PipeFlow.new()
	flow.position.x = 3
	flow.speed = 1000
	pipe.add_child(flow)
	check_eq(await _wet(), [0, 0, 1, 1, 1])
	flow.free()
	check_eq(await _wet(), [1, 1, 1, 1, 1])
