@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")
const RUN: Array[Vector3] = [Vector3.ZERO, Vector3(3, 0, 0), Vector3(6, 0, 0), Vector3(6, 0, 4)]


func test_a_branch_starts_at_its_host_and_follows_it() -> void:
	var host := _pipe(RUN)
	var branch := _pipe([Vector3(0, 2, 0)])
	host.get_child(1).add_child(branch)
	add(host)
	check_eq(_kinds(host, "junction").size(), 1)
	check_near(branch.get_length(), 2)
	var builds := [Splines.builds_of(host), Splines.builds_of(branch)]
	host.get_child(3).position.z = 5
	await frames(2)
	check_eq([builds[0].size(), builds[1].size()], [1, 0])
	branch.get_child(0).position = Vector3(2, 2, 0)
	await frames(2)
	check_eq([builds[0].size(), builds[1].size()], [2, 1])
	check_eq(_kinds(host, "junction")[0].template, 2)
	host.get_child(1).position.z = -3
	await frames(2)
	var junction: Vector3 = _kinds(host, "junction")[0].transform.origin
	check_near(branch.to_global(branch.sample(0).origin), junction)
	check_near(junction, Vector3(3, 0, -3))
	check_mesh([host.mesh, branch.mesh], false)
	branch.free()
	await frames(2)
	check_eq(_kinds(host, "junction"), [])


func test_a_copy_outside_the_tree_has_its_junctions() -> void:
	var host := _pipe(RUN)
	for height in [2, -2]:
		host.get_child(1).add_child(_pipe([Vector3(0, height, 0)]))
	add(host)
	var copy: PipeSpline = own(host.duplicate())
	copy.rebuild()
	check_eq(_kinds(copy, "junction")[0].template, 1)
	check_eq(mesh_bytes(copy.mesh), mesh_bytes(host.mesh))


func test_a_scene_can_be_packed_in_the_frame_that_an_end_point_is_removed() -> void:
	var level: Node3D = add(Node3D.new())
	var host := _pipe(RUN)
	var branch := _pipe([Vector3(0, 3, 0)])
	for pipe in [host, branch]:
		level.add_child(pipe)
		pipe.owner = level
	branch.end_point = host.get_child(1)
	host.remove_point(1)
	check_eq(branch.end_point, null)
	check_eq(PackedScene.new().pack(level), OK)
	await frames()


func test_a_branch_closes_a_circuit_and_survives_losing_its_end() -> void:
	var first: PipeSpline = add(_pipe(RUN))
	var second: PipeSpline = add(_pipe(RUN))
	second.position.y = 3
	var branch := _pipe([])
	branch.end_point = second.get_child(1)
	first.get_child(1).add_child(branch)
	await frames(2)
	check_eq([_kinds(second, "junction").size(), branch.get_placements()], [1, []])
	second.position.y = 4
	await frames(2)
	check_near(branch.mesh.get_aabb().end.y, 3.795, 0.001)
	var point := own(second.get_child(1))
	second.remove_child(point)
	await frames(2)
	check_warning(branch, "end_point was deleted")
	second.add_child(point)
	second.move_child(point, 1)
	await frames(2)
	check_eq([_kinds(second, "junction").size(), branch.get_warnings()], [1, PackedStringArray()])
	check(branch.get_triangle_count() > 0)


func test_pipes_that_depend_on_each_other_say_so_and_settle() -> void:
	var first: PipeSpline = add(_pipe(RUN))
	var second: PipeSpline = add(_pipe(RUN))
	second.position.y = 3
	first.end_point = second.get_child(1)
	second.end_point = first.get_child(1)
	await frames(2)
	var builds := Splines.builds_of(first)
	await frames(3)
	check_eq(builds, [])
	check_warning(first, "in a circle")
	check_warning(second, "in a circle")
	second.end_point = null
	await frames(2)
	check_eq(_kinds(second, "junction").size(), 1)
	check("in a circle" not in "".join(first.get_warnings()))


func test_a_ladder_of_circuits_is_read_once_for_each_rung() -> void:
	var top := _pipe(RUN)
	var last := top
	for rung in 30:
		var next := _pipe([Vector3(0, 2, 0), Vector3(1, 2, 0), Vector3(2, 2, 0)])
		last.get_child(1).add_child(next)
		next.end_point = last.get_child(2)
		last = next
	add(top)
	await frames(2)
	check(last.get_length() > 5)


func test_inline_fittings_turn_with_their_points_and_can_stay_live() -> void:
	var pipe: PipeSpline = add(_pipe(RUN))
	var point: SplinePoint = pipe.get_child(1)
	point.fitting = SplinePoint.FITTING_VALVE
	point.rotation.x = PI / 2
	await frames(2)
	var frame: Transform3D = _kinds(pipe, "inline")[0].transform
	check_near(frame.basis.y, Vector3.BACK)
	check_near(-frame.basis.z, Vector3.RIGHT)
	check_mesh(pipe.mesh)
	var model := Splines.box(Vector3.ONE)
	point.fitting_model = model
	await frames(2)
	model.size.x = 4
	await frames(3)
	check_near(pipe.mesh.get_aabb().size.y, 4, 0.001)
	point.fitting_model = Splines.packed(OmniLight3D.new())
	point.fitting_live = true
	await frames(2)
	check_near(Splines.hidden(pipe, "OmniLight3D")[0].position, point.position)


func test_a_kit_restyles_its_pipes_and_their_own_settings_win() -> void:
	var kit := PipeKit.new()
	var pipes := [add(_pipe(RUN)), add(_pipe(RUN))]
	for pipe in pipes:
		pipe.kit = kit
		pipe.radius = 0.2
	pipes[1].material = StandardMaterial3D.new()
	pipes[1].connector = Splines.box(Vector3(0.5, 0.5, 0.1))
	await frames(2)
	kit.material = StandardMaterial3D.new()
	kit.connector = Splines.box(Vector3(0.5, 0.5, 0.1))
	await frames(2)
	check_eq(pipes[0].mesh.surface_get_material(0), kit.material)
	check_eq(pipes[1].mesh.surface_get_material(0), pipes[1].material)
	check_near(pipes[0].mesh.get_aabb().size.y, 1.0, 0.001)
	check_near(pipes[1].mesh.get_aabb().size.y, 0.5, 0.001)
	kit.reference_radius = 0
	await frames(2)
	check_warning(pipes[0], "reference_radius")


func test_a_cable_hangs_under_world_gravity_however_its_node_is_turned() -> void:
	var cable := Splines.bare_pipe([Vector3.ZERO, Vector3(10, 0, 0)])
	cable.sag = 0.1
	add(cable)
	var builds := Splines.builds_of(cable)
	cable.position.x = 5
	await frames(2)
	check_eq(builds, [])
	cable.rotation.x = PI / 2
	await frames(2)
	check_eq(builds.size(), 1)
	check_near(cable.to_global(cable.sample(cable.get_length() / 2).origin), Vector3(10, -1, 0))


func _pipe(points: Array) -> PipeSpline:
	return Splines.with_children(PipeSpline.new(), points, SplinePoint)


func _kinds(pipe: PipeSpline, kind: String) -> Array:
	return pipe.get_placements().filter(func(placement): return placement.kind == kind)
