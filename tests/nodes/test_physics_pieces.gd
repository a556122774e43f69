@tool
extends "res://tests/support/suite.gd"
## Pipes of an artist's pieces, open junctions, ducts and sockets.

const Kits := preload("res://tests/support/kits.gd")
const Splines := preload("res://tests/support/splines.gd")
const LINE := [Vector3(-6, 0, 0), Vector3.ZERO, Vector3(6, 0, 0)]


func _pipe(points: Array, properties := {}) -> PipeSpline:
	var pipe: PipeSpline = Splines.with_children(PipeSpline.new(), points)
	for property in properties:
		pipe.set(property, properties[property])
	return pipe


func _socket(position: Vector3, outward: Vector3) -> Marker3D:
	var socket := Marker3D.new()
	socket.transform = Transform3D(Basis(Quaternion(Vector3.FORWARD, outward)), position)
	return socket


func _end(pipe: PipeSpline, fraction: float) -> Transform3D:
	return pipe.global_transform * pipe.sample(fraction * pipe.get_length())


func test_a_kit_says_what_its_pieces_are_in_their_own_space() -> void:
	var kit := Kits.kit()
	kit.pieces += [SphereMesh.new(), null] as Array[Resource]
	var pieces := kit.get_pieces()
	var kinds := ["straight", "elbow", "tee", "reducer", "unknown", "unknown"]
	check_eq(pieces.map(func(piece): return piece.kind), kinds)
	check_near(pieces[1].radius, Kits.RADIUS)
	check_near(pieces[1].angle, PI / 2)
	check_near(pieces[2].ports[2].origin, Vector3(4, 1, -2 + Kits.ARM))
	check_near(-pieces[2].ports[2].basis.z, Vector3.BACK)
	var pipe: PipeSpline = add(_pipe(Splines.ELBOW, {kit = kit}))
	check_warning(pipe, "piece 4: it has no open or flat end. Save it as a scene with a Marker3D")
	check_eq([Kits.count(pipe, "elbow"), Kits.count(pipe, "straight")], [1, 4])


func test_imported_models_with_flanges_and_bolts_are_recognised() -> void:
	var pieces: Array = load("res://common/pipe_kit/pipe_kit.tres").get_pieces()
	var kinds := ["straight", "straight", "elbow", "elbow", "tee", "cross", "reducer", "cap"]
	check_eq(pieces.map(func(piece): return piece.kind), kinds)
	pieces.map(func(piece): check_near(piece.radius, 0.15))


func test_markers_overrule_the_ends_that_are_found() -> void:
	var kit := PipeKit.new()
	kit.pieces = [Kits.joint([Vector3.RIGHT, Vector3.BACK, Vector3.LEFT], true)]
	check_eq(kit.get_pieces()[0].kind, "elbow")


func test_editing_a_piece_rebuilds_its_pipes() -> void:
	var pipe: PipeSpline = add(_pipe(LINE, {kit = Kits.kit()}))
	check_eq(Kits.count(pipe, "straight"), 12)
	pipe.kit.pieces[0].height = 10
	await frames(2)
	check_eq(Kits.count(pipe, "straight"), 6)


func test_a_pipe_of_pieces_has_branches_bundles_collision_and_finishes() -> void:
	add(Splines.block(Vector3(30, 1, 30), Vector3(0, -1.5, 0)))
	var settings := {kit = Kits.kit(), collision_enabled = true, collision_layer = 2}
	settings.merge({lightmap_uv2 = true, generate_lods = true, support_spacing = 2.0})
	var host: PipeSpline = add(_pipe(LINE + [Vector3(6, 0, 6)], settings))
	host.parallel_count = 2
	var branch := _pipe([Vector3(0, 0, -3)], settings)
	host.get_child(1).add_child(branch)
	await physics_frames(3)
	await edits_pause()
	check_eq(
		[host.get_warnings(), branch.get_warnings()], [PackedStringArray(), PackedStringArray()]
	)
	check_eq([Kits.count(host, "junction"), Kits.count(host, "elbow")], [1, 2])
	check(Kits.count(host, "support") > 4)
	check_mesh([host.mesh, branch.mesh], false)
	await physics_frames(2)
	var query := PhysicsRayQueryParameters3D.create(Vector3(0, 2, -2), Vector3(0, -2, -2), 2)
	var hit := host.get_world_3d().direct_space_state.intersect_ray(query)
	check_near(hit.get("position", Vector3.INF), Vector3(0, 0.1, -2), 0.01)
	var baked: Node3D = own(host.bake())
	check_eq(mesh_bytes(baked.find_child("Chunk*").mesh), mesh_bytes(host.mesh))


func test_a_fill_lays_pipes_of_pieces_that_take_a_lightmaps_probes() -> void:
	var fill := Splines.fill_in_room(Vector3(8, 3, 6))
	fill.kits = [Kits.kit()]
	add(fill)
	await fill.generated
	check(fill.get_pipes().size() > 3)
	for pipe in fill.get_pipes():
		check_eq([pipe.get_warnings(), pipe.gi_mode], [PackedStringArray(), pipe.GI_MODE_DYNAMIC])
		check(Kits.count(pipe, "straight") > 0)


func test_a_ball_rolls_through_a_tee_of_sewers() -> void:
	var sewer := {radius = 1.0, wall_thickness = 0.08, collision_enabled = true}
	var host: PipeSpline = add(_pipe(LINE, sewer))
	host.get_child(1).add_child(_pipe([Vector3(0, 0, 8)], sewer))
	await edits_pause()
	await physics_frames(2)
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = SphereShape3D.new()
	query.shape.radius = 0.8
	var space := host.get_world_3d().direct_space_state
	for motion in [Vector3(7, 0, 0), Vector3(-7, 0, 0), Vector3(0, 0, 9), Vector3(0, 0, -2)]:
		query.motion = motion
		check_eq(space.cast_motion(query)[0] == 1.0, motion.z >= 0, str(motion))


func test_a_corner_is_sharp_only_while_it_has_a_branch() -> void:
	var host: PipeSpline = add(_pipe([Vector3(-1.5, 0, 0), Vector3.ZERO, Vector3(0, 0, 1.5)]))
	var rounded := mesh_bytes(host.mesh)
	var branch := _pipe([Vector3(0, 1.3, 0)])
	host.get_child(1).add_child(branch)
	check_near(host.get_length(), 3)
	check_near(_end(branch, 0).origin, Vector3.ZERO)
	check_near(-_end(branch, 0).basis.z, Vector3.UP)
	branch.free()
	check(host.get_length() < 2.95)
	await frames(2)
	check_eq(mesh_bytes(host.mesh), rounded)


func test_a_duct_follows_its_profile_and_is_square_to_its_host() -> void:
	var profile := SplineProfile.new()
	profile.polygon = Splines.square(0.2)
	var duct := {profile = profile, connectors_enabled = false}
	var host: PipeSpline = add(_pipe([Vector3(-3, 0, -4), Vector3.ZERO, Vector3(3, 0, 4)], duct))
	check_near(check_mesh(host.mesh).volume, 1.6)
	profile.polygon = Splines.square(0.1)
	await frames(2)
	check_near(check_mesh(host.mesh).volume, 0.4)
	var riser := _pipe([Vector3.UP * 2], duct)
	host.get_child(1).add_child(riser)
	check_near(absf(_end(riser, 0).basis.y.dot(Vector3(0.6, 0, 0.8))), 1)


func test_ends_leave_their_sockets_and_follow_them() -> void:
	var machine: Node3D = add(Node3D.new())
	var sockets := [_socket(Vector3(0, 1, 0), Vector3.UP), _socket(Vector3(5, 1, 2), Vector3.LEFT)]
	sockets.map(machine.add_child)
	var pipe: PipeSpline = add(_pipe([], {start_point = sockets[0], end_point = sockets[1]}))
	for moved: Node3D in [machine, sockets[0], sockets[1], pipe]:
		moved.transform = moved.transform.rotated(Vector3.UP, 0.3).translated(Vector3(0, 0.2, 0.1))
		var before := mesh_bytes(pipe.mesh)
		for end in 2:
			check_near(_end(pipe, end).origin, sockets[end].global_position)
			check_near(_end(pipe, end).basis.z, sockets[end].global_basis.z * (1 - 2 * end), 1e-3)
		await frames(2)
		check(mesh_bytes(pipe.mesh) != before)
	var shown := mesh_bytes(pipe.mesh)
	machine.position.x += 1
	await frames(2)
	check(mesh_bytes(pipe.mesh) != shown, "it must follow with no query")
	check_eq(pipe.get_warnings(), [])
	sockets[0].free()
	check_warning(pipe, "start_point was deleted")


func test_sockets_are_saved_and_each_instance_has_its_own() -> void:
	var level := Node3D.new()
	level.add_child(_socket(Vector3(0, 2, 0), Vector3.UP), true)
	level.add_child(_pipe([Vector3(0, 4, 0), Vector3(3, 4, 0)]), true)
	level.get_child(1).start_point = level.get_child(0)
	var scene := Splines.packed(level)
	var copies := [add(scene.instantiate()), add(scene.instantiate())]
	copies[1].get_child(0).position.y = 1
	check_near(copies[1].get_child(1).get_length() - copies[0].get_child(1).get_length(), 1)


func test_a_start_point_on_a_pipe_makes_a_junction() -> void:
	var host: PipeSpline = add(_pipe(LINE))
	var branch: PipeSpline = add(_pipe([Vector3.UP * 2], {start_point = host.get_child(1)}))
	await frames(2)
	check_eq(Kits.count(host, "junction"), 1)
	check_near(branch.get_length(), 2)


func test_splitting_leaves_each_socket_with_its_end() -> void:
	var sockets := [add(_socket(Vector3.ZERO, Vector3.RIGHT)), add(_socket(LINE[2], Vector3.LEFT))]
	var pipe: PipeSpline = add(_pipe([], {start_point = sockets[0], end_point = sockets[1]}))
	var rest: PipeSpline = own(pipe.split(2))
	check_eq([pipe.start_point, pipe.end_point], [sockets[0], null])
	check_eq([rest.start_point, rest.end_point], [null, sockets[1]])
	check_near(pipe.get_length(), 2)
	check_near(rest.get_length(), 4)


func test_a_route_leaves_in_its_direction_and_can_end_on_a_pipe_with_collision() -> void:
	add(_pipe(LINE, {collision_enabled = true}))
	var pipe: PipeSpline = add(_pipe([], {start_direction = Vector3.BACK}))
	await edits_pause()
	await physics_frames(2)
	for avoids in [true, false]:
		pipe.route_avoid_pipes = avoids
		var route := pipe.find_route(Vector3(1, 2, 3), Vector3(2, 0, 0))
		if check(route.size() > 2, str(pipe.get_warnings())):
			check_near(route[0].direction_to(route[1]), Vector3.BACK)
			check_eq(route[-1], Vector3(2, 0, 0))
