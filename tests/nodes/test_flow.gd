@tool
extends "res://tests/support/suite.gd"
## Liquid that spreads from a PipeFlow. The editor shows at once where it will get to.

const Splines := preload("res://tests/support/splines.gd")
const LIQUID := preload("res://addons/splineworks/presets/materials/liquid.tres")
const FILL := "instance_shader_parameters/fill"

var _main: PipeSpline
var _riser: PipeSpline
var _valve: SplinePoint
var _flow: PipeFlow


func _lay() -> void:
	var line := [Vector3.ZERO, Vector3(5, 0, 0), Vector3(10, 0, 0)]
	_main = Splines.with_children(Splines.bare_pipe(), line, SplinePoint)
	_main.material = LIQUID
	add(Node3D.new()).add_child(_main)
	_riser = _main.branch(7)
	_riser.add_point(Vector3(0, 4, 0))
	_valve = _main.get_child(1)
	_valve.fitting = SplinePoint.FITTING_VALVE
	_valve.open = false
	_flow = PipeFlow.new()
	_flow.position.x = 2
	_flow.speed = 6
	_main.add_child(_flow)


func _wet() -> Array:
	var places := [[_main, 0], [_main, 4.9], [_main, 6], [_riser, 0.5], [_riser, 3.9]]
	return places.map(func(place): return int(_flow.is_wet(place[0], place[1])))


func test_it_stops_at_a_shut_valve_goes_on_through_a_tee_and_drains() -> void:
	_lay()
	check_eq(_main.get_point_count(), 3)
	await frames(60)
	check_eq(_wet(), [1, 1, 0, 0, 0])
	_valve.open = true
	await frames(30)
	check_eq(_wet(), [1, 1, 1, 1, int(in_editor)])
	_flow.running = false
	await frames(60)
	check_eq(_wet(), [1, 1, 1, 1, int(in_editor)])
	_flow.running = true
	await frames(60)
	check_eq(_wet(), [1, 1, 1, 1, 1])
	var rest := _main.cut(3, 4)
	await frames(90)
	check_eq([_wet(), rest.get(FILL)], [[1, 0, 0, 0, 0], 0.0])


func test_it_follows_its_pipe_and_outlives_it() -> void:
	_lay()
	_flow.reparent(self)
	_flow.pipe = _riser
	await frames(90)
	check_eq(_wet(), [0, 0, 1, 1, 1])
	_flow.speed = NAN
	_riser.free()
	await frames(2)
	expect_error("is_wet: ")
	check_eq(_flow.is_wet(null, 0), false)
	_flow.free()


func test_a_level_of_its_own_is_saved_and_baked_but_leaves_the_material_alone() -> void:
	var pipe: PipeSpline = add(Splines.bare_pipe(Splines.ELBOW))
	pipe.material = LIQUID
	pipe.set_instance_shader_parameter(&"fill", 0.25)
	await frames(2)
	check(pipe.mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_CUSTOM0)
	var loaded: PipeSpline = add(Splines.open(Splines.save(pipe, "filled")))
	var baked: Material = own(loaded.bake()).get_child(0).get_active_material(0)
	check_eq([loaded.get(FILL), baked.get_shader_parameter(&"fill")], [0.25, 0.25])
	check_eq(
		[loaded.get_active_material(0).resource_path, loaded.write_distance],
		[LIQUID.resource_path, false]
	)
	check(LIQUID.get_shader_parameter(&"fill") != 0.25)


func test_it_stays_with_its_part_of_a_cut_pipe() -> void:
	_lay()
	_flow.position.x = 9
	var rest := _main.cut(5.5, 6)
	await frames(90)
	check_eq([_flow.get_parent(), _wet()], [rest, [0, 0, 0, 1, 1]])
