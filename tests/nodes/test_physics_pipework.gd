@tool
extends "res://tests/support/suite.gd"

const Splines := preload("res://tests/support/splines.gd")


func test_supports_find_the_nearest_surface_by_themselves() -> void:
	var room := Node3D.new()
	var pipe := Splines.bare_pipe([Vector3.ZERO, Vector3(12, 0, 0)])
	pipe.support_spacing = 3
	pipe.collision_enabled = true
	room.add_child(pipe)
	room.add_child(Splines.block(Vector3(6, 1, 9), Vector3(3, -2, 0)))
	room.add_child(Splines.block(Vector3(3, 9, 1), Vector3(4.5, 0, 1.2)))
	room.add_child(Splines.block(Vector3(3, 1, 9), Vector3(7.5, 1.5, 0)))
	add(room)
	await physics_frames(6)
	await frames(2)
	var supports := pipe.get_placements()
	check_eq(supports.map(func(support): return support.distance), [1.5, 4.5, 7.5])
	for index in 3:
		var up: Vector3 = [Vector3.UP, Vector3.FORWARD, Vector3.DOWN][index]
		check_near(supports[index].transform.basis.y, up)
	check_near(check_mesh(pipe.mesh).aabb.position.y, -1.5, 0.001)
	pipe.position.y = 30
	await physics_frames(3)
	await frames(2)
	check_eq(pipe.get_placements(), [])


func test_a_route_goes_round_walls_and_pipes() -> void:
	add(Splines.block(Vector3(1, 60, 4), Vector3(5, 0, 0)))
	add(Splines.bare_pipe([Vector3(0, -40, 9), Vector3(0, 40, 9)]))
	var pipe: PipeSpline = add(Splines.bare_pipe())
	pipe.collision_enabled = true
	await physics_frames(3)
	var route := pipe.find_route(Vector3.ZERO, Vector3(10, 0, 0))
	check_eq([route.size(), route[0], route[-1]], [4, Vector3.ZERO, Vector3(10, 0, 0)])
	check_near(absf(route[1].z), 2.5)
	pipe.points = route
	pipe.rebuild()
	await physics_frames(2)
	check_eq(pipe.find_route(Vector3.ZERO, Vector3(10, 0, 0)), route)
	var ends := [Vector3(-3, 0, 9), Vector3(3, 0, 9)]
	check(pipe.find_route(ends[0], ends[1]).size() > 2)
	pipe.route_avoid_pipes = false
	check_eq(pipe.find_route(ends[0], ends[1]), ends)
	check_eq(pipe.find_route(Vector3(5, 0, 0), Vector3.ZERO), [])
	check_warning(pipe, "start is inside a collider")


func test_a_route_goes_round_every_kind_of_shape_unless_it_is_disabled() -> void:
	var body: StaticBody3D = add(Splines.block(Vector3.ONE, Vector3.ZERO))
	var pipe: PipeSpline = add(Splines.bare_pipe())
	var hill := HeightMapShape3D.new()
	hill.map_width = 5
	hill.map_depth = 5
	hill.map_data = range(25).map(func(index): return 1 if index == 12 else -1)
	var prism := PrismMesh.new()
	var shapes := [SphereShape3D.new(), CapsuleShape3D.new(), CylinderShape3D.new(), hill]
	for shape in shapes + [prism.create_convex_shape(), prism.create_trimesh_shape()]:
		body.get_child(0).shape = shape
		for is_disabled in [false, true]:
			body.get_child(0).disabled = is_disabled
			body.position = Vector3.ZERO
			await physics_frames(3)
			var route := pipe.find_route(Vector3.LEFT * 4, Vector3.RIGHT * 4)
			check_eq(route.size(), 2 if is_disabled else 4, str(shape))


func test_a_route_can_run_at_45_degrees_keep_its_straights_and_fall() -> void:
	var pipe: PipeSpline = add(Splines.bare_pipe())
	await physics_frames()
	pipe.route_diagonals = true
	check_eq(pipe.find_route(Vector3.ZERO, Vector3(4, 0, 4)).size(), 2)
	pipe.route_diagonals = false
	pipe.route_min_straight = 3
	var route := pipe.find_route(Vector3.ZERO, Vector3(1, 1, 1))
	check(route[1].distance_to(route[2]) >= 3.6, str(route))
	pipe.route_min_straight = 0
	pipe.route_fall = 0.05
	check_eq(pipe.find_route(Vector3.ZERO, Vector3(10, 0, 0)), [])
	check_warning(pipe, "0.50 m below")


func test_a_route_leaves_a_sheet_on_its_front() -> void:
	var ground := Splines.block(Vector3.ONE, Vector3.ZERO)
	var sheet := PlaneMesh.new()
	sheet.size = Vector2(8, 8)
	ground.get_child(0).shape = sheet.create_trimesh_shape()
	add(ground)
	var pipe: PipeSpline = add(Splines.bare_pipe())
	await physics_frames(3)
	var route := pipe.find_route(Vector3(-3, 0, 1), Vector3(3, 0, 1))
	check_eq(route.size(), 4)
	check(route[1].y > 0.2 and route[2].y > 0.2, str(route))


func test_a_pipe_that_slides_over_a_flat_floor_equals_a_fresh_one() -> void:
	add(Splines.block(Vector3(200, 1, 200), Vector3(0, -2, 0)))
	var pipe := Splines.bare_pipe([Vector3.ZERO, Vector3(5, 0.3, 1), Vector3(7, 0, 6)])
	pipe.support_spacing = 1.5
	add(pipe)
	await physics_frames(6)
	for step in range(1, 6):
		pipe.position = Vector3(3.7, 0, -2.3) * step
		var fresh: PipeSpline = add(pipe.duplicate())
		await physics_frames(6)
		await frames(2)
		check(pipe.get_placements().size() > 3)
		check(mesh_bytes(pipe.mesh) == mesh_bytes(fresh.mesh), "after %d steps" % step)
		fresh.free()
