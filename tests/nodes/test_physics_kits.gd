@tool
extends "res://tests/support/suite.gd"
## A kit of custom models. Each is a box off its origin, so its place shows how it was turned.

const Splines := preload("res://tests/support/splines.gd")
const RUN := [0, 2, 4, 6, 8, 10, 16]
## In the model's own space. The pipe is twice the kit's reference radius.
const MARK := Vector3(0, 0.1, 0.05)


func _model() -> PackedScene:
	var box := Splines.box(Vector3.ONE * 0.02)
	box.material = StandardMaterial3D.new()
	var root := Node3D.new()
	root.add_child(Splines.instance_of(box, Transform3D(Basis.IDENTITY, MARK)))
	return Splines.packed(root)


func _branch(point: Node, towards: Vector3, radius := 0.1) -> void:
	var branch := Splines.bare_pipe([towards])
	branch.radius = radius
	point.add_child(branch)


## A pipe along +X with every fitting, over a floor at its far end, whose kit has one model.
func _pipe_with(slot: String) -> PipeSpline:
	var pipe := Splines.bare_pipe()
	Splines.with_children(pipe, RUN.map(func(x): return Vector3(x, 0, 0)), SplinePoint)
	pipe.kit = PipeKit.new()
	pipe.kit.reference_radius = 0.05
	pipe.kit.set(slot, _model())
	pipe.start_piece = PipeSpline.END_WALL_PLATE
	pipe.end_piece = PipeSpline.END_BLIND_FLANGE
	pipe.support_spacing = 16.0 / 3
	pipe.get_child(1).fitting = SplinePoint.FITTING_VALVE
	pipe.get_child(2).fitting = SplinePoint.FITTING_GAUGE
	_branch(pipe.get_child(3), Vector3(0, 0, 2))
	_branch(pipe.get_child(4), Vector3(-2, 2, 0))
	_branch(pipe.get_child(5), Vector3(0, 2, 0))
	_branch(pipe.get_child(5), Vector3(0, -2, 0), 0.2)
	return pipe


## The box round the surface that the model's material is on.
func _box_of(pipe: PipeSpline, slot: String) -> AABB:
	var source: Node = own(pipe.kit.get(slot).instantiate())
	for surface in pipe.mesh.get("_surfaces"):
		if surface.get("material") == source.get_child(0).mesh.material:
			return surface.aabb
	return AABB()


func test_each_model_is_scaled_and_turned_as_its_help_says() -> void:
	add(Splines.block(Vector3(4, 2, 4), Vector3(13, -2, 0)))
	var bracket := 40.0 / 3
	var middles := {
		wall_plate = Vector3(-0.1, 0.2, 0),
		blind_flange = Vector3(16.1, 0.2, 0),
		valve = Vector3(2.1, 0.2, 0),
		gauge = Vector3(4.1, 0.2, 0),
		tee = Vector3(6.1, 0, 0.2),
		wye = Vector3(7.9, 0.2, 0),
		cross = Vector3(10.1, -0.2, 0),
		support = Vector3(bracket + 0.1, 0.2, 0),
		support_plate = Vector3(bracket + 0.2, -1.1, 0),
	}
	for slot in middles:
		var pipe: PipeSpline = add(_pipe_with(slot))
		await physics_frames(6)
		await frames(2)
		check_eq(pipe.get_warnings(), PackedStringArray(), slot)
		check_near(_box_of(pipe, slot).size, Vector3.ONE * 0.04, 1e-3, slot)
		check_near(_box_of(pipe, slot).get_center(), middles[slot], 1e-3, slot)
		pipe.free()


func test_an_arm_is_stretched_to_the_floor_and_a_reducer_lies_on_its_branch() -> void:
	add(Splines.block(Vector3(4, 2, 4), Vector3(13, -2, 0)))
	var pipes := ["support_arm", "reducer"].map(func(slot): return add(_pipe_with(slot)))
	await physics_frames(6)
	await frames(2)
	var arm := _box_of(pipes[0], "support_arm")
	check_near(Vector2(arm.position.y, arm.end.y), Vector2(-1, -0.11), 1e-3)
	var reducer := _box_of(pipes[1], "reducer")
	check_near(reducer.size, Vector3.ONE * 0.04, 1e-3)
	check(reducer.end.y < -0.2 and absf(reducer.get_center().x - 10) < 0.21, str(reducer))


func test_live_models_are_nodes_in_the_same_places() -> void:
	var pipe := _pipe_with("valve")
	pipe.kit.live_models = true
	await add(pipe).get_tree().process_frame
	var copies := Splines.hidden(pipe, "Node3D")
	if check_eq(copies.size(), 1):
		check_near(copies[0].get_child(0).global_position, Vector3(2.1, 0.2, 0))
	check_eq(_box_of(pipe, "valve"), AABB())
